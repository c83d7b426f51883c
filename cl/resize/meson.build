cl_sources += files('axis.c', 'grid.c', 'plan.c', 'resize.c', 'tables.c')
cl_kernels += files('convert-quads.cl', 'convert-rows.cl', 'resize-pixels.cl',
  'resize-quads.cl', 'resize-rows.cl')
