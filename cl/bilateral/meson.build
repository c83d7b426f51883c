cl_sources += files('bilateral.c')
cl_kernels += files('bilateral.cl', 'bilateral-strips.cl', 'bilateral-tiles.cl')
