cl_sources += files(
  'buffer.c',
  'device.c',
  'discover.c',
  'diskcache.c',
  'error.c',
  'exit.c',
  'import.c',
  'kernel.c',
  'parallel.c',
  'plane.c',
  'pocl.c',
  'program.c',
  'queue.c',
  'staging.c',
  'tuning.c',
)
cl_kernels += files('prelude.cl')
