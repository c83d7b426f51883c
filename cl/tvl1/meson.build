cl_sources += files('plan.c', 'solver.c', 'tvl1.c')
cl_kernels += files('lanes.cl', 'exposure.cl', 'search.cl', 'stages.cl',
  'solver.cl', 'solver-cpu.cl', 'solver-gpu.cl', 'solver-mali.cl')
