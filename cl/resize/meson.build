cl_sources += files('axis.c', 'plan.c', 'resize.c')
cl_kernels += files('resize.cl', 'resize-pixels.cl', 'resize-quads.cl', 'resize-rows.cl')
