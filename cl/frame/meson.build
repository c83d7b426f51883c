cl_sources += files('format.c')
