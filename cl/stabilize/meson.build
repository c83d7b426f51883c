cl_sources += files('cadence.c', 'field.c', 'planner.c', 'shake.c', 'stabilize.c', 'tripod.c',
  'wobble.c')
