cl_sources += files('bilateral.c')
cl_kernels += files('bilateral.cl', 'bilateral-cpu.cl', 'bilateral-gpu.cl')
