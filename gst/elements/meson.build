plugin_sources = files(
  'detect/gstclmotiondetect.c',
  'detect/gstclmotionevents.c',
  'detect/gstclmotionzones.c',
  'fast/gstclfast.c',
  'fast/gstclfastregion.c',
  'gstclbilateral.c',
  'gstclcameramotion.c',
  'gstclflowenc.c',
  'gstclkeypointenc.c',
  'gstclmaskenc.c',
  'gstcloverlay.c',
  'gstclstabilize.c',
  'gstcltvl1flow.c',
  'lk/gstcllkactions.c',
  'lk/gstcllkrequests.c',
  'lk/gstcllktracker.c',
  'plugin.c',
  'resize/gstclresize.c',
  'resize/gstclvconvertcaps.c',
  'warp/gstclvlens.c',
  'warp/gstclvorientation.c',
  'warp/gstclwarp.c',
)
calibration_sources = files('warp/gstclvcalibration.c', 'warp/gstclvdocument.c')

plugin_lib = shared_module('gstclvision', plugin_sources, calibration_sources,
  dependencies: [base_dep, yaml_dep],
  install: true,
  install_dir: get_option('libdir') / 'gstreamer-1.0',
  install_rpath: '$ORIGIN/..')
plugin_dir = meson.current_build_dir()
