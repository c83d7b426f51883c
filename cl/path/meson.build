cl_sources += files('path.c')
