cl_sources += files('plan.c', 'solver.c', 'tvl1.c')
cl_kernels += files('lanes.cl', 'stages.cl', 'terms.cl', 'solver.cl',
  'solver-cpu.cl', 'solver-gpu.cl', 'solver-mali.cl')
