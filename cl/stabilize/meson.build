cl_sources += files('cadence.c', 'field.c', 'shake.c', 'stabilizer.c', 'tripod.c', 'wobble.c')
