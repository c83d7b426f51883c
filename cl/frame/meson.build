cl_sources += files('color.c', 'copy.c', 'format.c', 'mapping.c')
cl_kernels += files('copy.cl')
