cl_sources += files('forecast.c', 'path.c')
