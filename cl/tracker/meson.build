cl_sources += files('tracker.c')
