cl_sources += files('area.c', 'camera.c', 'cholesky.c', 'consensus.c', 'motion.c')
