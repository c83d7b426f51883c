cl_sources += files('appearance.c', 'boxes.c', 'windows.c')
cl_kernels += files('windows.cl')
