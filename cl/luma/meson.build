cl_sources += files('luma.c')
cl_kernels += files('luma.cl')
