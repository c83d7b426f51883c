cl_sources += files('blur.c', 'cadence.c', 'field.c', 'planner.c', 'shake.c', 'stabilize.c',
  'tripod.c', 'wobble.c')
