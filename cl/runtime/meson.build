cl_sources += files(
  'buffer.c',
  'device.c',
  'discover.c',
  'diskcache.c',
  'error.c',
  'import.c',
  'kernel.c',
  'plane.c',
  'program.c',
  'queue.c',
  'turns.c',
)
cl_kernels += files('prelude.cl')
