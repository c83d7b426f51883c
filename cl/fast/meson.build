cl_sources += files('fast.c', 'region.c')
cl_kernels += files('fast-place.cl', 'fast-place-gpu.cl', 'fast-score.cl', 'fast-select.cl')
