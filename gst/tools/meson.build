check_sources = files(
  'check/camera.c',
  'check/cases.c',
  'check/chain.c',
  'check/clip.c',
  'check/main.c',
  'check/outcome.c',
  'check/pictures.c',
  'check/report.c',
  'check/results.c',
  'check/system.c',
  'check/trial.c',
)
check_tool = executable('gst-clv-check',
  check_sources,
  dependencies: [cl_dep, gstclv_dep, gst_allocators_dep],
  install: true,
  install_rpath: '$ORIGIN/..' / get_option('libdir'))

extract_tool = executable('gst-clv-extract',
  files('extract/folder.c', 'extract/job.c', 'extract/main.c', 'extract/source.c'),
  dependencies: gstclv_dep,
  install: true,
  install_rpath: '$ORIGIN/..' / get_option('libdir'))
