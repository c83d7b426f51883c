plugin_sources = files(
  'gstclvanalyser.c',
  'gstclvbase.c',
  'gstclvcaps.c',
  'gstclvcopy.c',
  'gstclvencoder.c',
  'gstclvfilter.c',
  'gstclvinput.c',
  'gstclvlayout.c',
  'gstclvrows.c',
  'gstclvstream.c',
  'gstclvsharing.c',
  'gstclflowenc.c',
  'gstclkeypointenc.c',
  'plugin.c',

  # resize
  'gstclresize.c',
  'gstclvgeometry.c',
  'gstclvscalecaps.c',

  # bilateral
  'gstclbilateral.c',

  # fast
  'gstclfast.c',
  'gstclfastregion.c',

  # lk
  'gstcllkactions.c',
  'gstcllkrequests.c',
  'gstcllktracker.c',

  # tvl1
  'gstcltvl1flow.c',

  # overlay
  'gstcloverlay.c',
)

plugin_lib = shared_module('gstclvision', plugin_sources, clv_error_source,
  c_args: '-DVERSION="@0@"'.format(meson.project_version()),
  dependencies: [cl_dep, gstclv_dep, gst_base_dep, gst_allocators_dep],
  install: true,
  install_dir: get_option('libdir') / 'gstreamer-1.0',
  install_rpath: '$ORIGIN/..')
plugin_dir = meson.current_build_dir()
