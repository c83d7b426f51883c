cl_sources += files('match.c')
cl_kernels += files('match-cells.cl', 'match-propagate.cl', 'match-survey.cl', 'match-dense.cl')
