cl_sources += files('fast.c', 'region.c')
cl_kernels += files('fast-score.cl', 'fast-select.cl')
