cl_sources += files('geometry.c', 'lens.c', 'warp.c')
cl_kernels += files('warp.cl', 'warp-cpu.cl', 'warp-gpu.cl', 'warp-locate.cl', 'warp-pixel.cl')
