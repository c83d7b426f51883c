cl_sources += files('lk.c')
cl_kernels += files('lk-classic.cl', 'lk-follow.cl', 'lk-robust.cl',
  'lk-select.cl', 'lk-track.cl', 'lk-window.cl')
