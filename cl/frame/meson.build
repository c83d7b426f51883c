cl_sources += files('color.c', 'format.c', 'mapping.c')
