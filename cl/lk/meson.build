cl_sources += files('lk.c')
cl_kernels += files(
  'lk-affine.cl',
  'lk-anchor.cl',
  'lk-classic.cl',
  'lk-follow.cl',
  'lk-point.cl',
  'lk-robust.cl',
  'lk-search.cl',
  'lk-select.cl',
  'lk-track.cl',
  'lk-window.cl',
)
