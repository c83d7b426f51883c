cl_sources += files('background.c', 'detector.c', 'follow.c', 'objects.c', 'zones.c')
cl_kernels += files('background.cl', 'follow.cl', 'objects.cl')
