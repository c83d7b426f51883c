subdir('support')
subdir('algorithms')

gst_check_dep = dependency('gstreamer-check-1.0', version: gst_version,
  required: get_option('tests'))
if gst_check_dep.found()
  subdir('elements')
endif

if get_option('bench').enabled()
  subdir('bench')
endif
