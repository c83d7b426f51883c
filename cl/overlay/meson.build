cl_sources += files('overlay.c', 'trails.c')
cl_kernels += files('compose.cl', 'marks.cl', 'paint.cl', 'trails.cl')
