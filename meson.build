project('gst-clvision', 'c',
  version: '1.1.0',
  license: 'MIT',
  meson_version: '>= 0.56',
  default_options: ['buildtype=debugoptimized', 'c_std=gnu11', 'warning_level=2'])

cc = meson.get_compiler('c')

add_project_arguments(
  '-D_GNU_SOURCE',
  '-DVERSION="@0@"'.format(meson.project_version()),
  '-DCL_TARGET_OPENCL_VERSION=120',
  '-DG_LOG_DOMAIN="GstClv"',
  '-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_66',
  '-DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_66',
  '-fvisibility=hidden',
  '-Wmissing-prototypes',
  '-Wshadow',
  '-Wvla',
  '-Wno-missing-field-initializers',
  '-Wno-unused-parameter',
  language: 'c')

gst_version = '>= 1.18'
glib_dep = dependency('glib-2.0', version: '>= 2.66')
gst_dep = dependency('gstreamer-1.0', version: gst_version)
gst_base_dep = dependency('gstreamer-base-1.0', version: gst_version)
gst_video_dep = dependency('gstreamer-video-1.0', version: gst_version)
gst_allocators_dep = dependency('gstreamer-allocators-1.0', version: gst_version)
opencl_dep = dependency('OpenCL')
libm_dep = cc.find_library('m')
analytics_dep = dependency('gstreamer-analytics-1.0', required: get_option('analytics'))
if analytics_dep.found()
  analytics_dep = declare_dependency(compile_args: '-DHAVE_ANALYTICS', dependencies: analytics_dep)
endif
yaml_dep = dependency('yaml-0.1', required: get_option('yaml'))
if yaml_dep.found()
  yaml_dep = declare_dependency(compile_args: '-DHAVE_YAML', dependencies: yaml_dep)
endif

root_inc = include_directories('.')

subdir('cl')
subdir('gst')
subdir('docs/reference')

if get_option('tests').enabled() or get_option('bench').enabled()
  gst_app_dep = dependency('gstreamer-app-1.0', version: gst_version)
  if get_option('tests').enabled()
    gst_check_dep = dependency('gstreamer-check-1.0', version: gst_version)
    subdir('docs/examples')
  endif
  subdir('tests')
endif
