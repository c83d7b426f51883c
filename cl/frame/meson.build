cl_sources += files('format.c', 'mapping.c')
