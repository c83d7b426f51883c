cl_sources += files('overlay.c', 'trails.c')
cl_kernels += files('compose.cl', 'ink.cl', 'marks.cl', 'trails.cl')
