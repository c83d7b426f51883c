cl_sources += files('pyramid.c')
cl_kernels += files('level.cl', 'pyramid.cl')
