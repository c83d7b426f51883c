clv_headers = files(
  'clv.h',
  'clv-prelude.h',
  'gstclvboxes.h',
  'gstclvcamerameta.h',
  'gstclvcontext.h',
  'gstclvflowmeta.h',
  'gstclvkeypointsmeta.h',
  'gstclvmaskmeta.h',
  'gstclvmemory.h',
  'gstclvresizemeta.h',
  'gstclvtracksmeta.h',
  'gstclvversion.h',
)
clv_sources = files(
  'gstclvboxes.c',
  'gstclvcamerameta.c',
  'gstclvcontext.c',
  'gstclvflowmeta.c',
  'gstclvkeypointsmeta.c',
  'gstclvmaskmeta.c',
  'gstclvmemory.c',
  'gstclvresizemeta.c',
  'gstclvtracksmeta.c',
  'gstclvversion.c',
)
# Not exported, so the plugin compiles its own copy.
clv_private_sources = files('gstclverror.c', 'gstclvjson.c', 'gstclvmeta.c')

clv_lib = shared_library('gstclv-1.0', clv_sources, clv_private_sources,
  dependencies: [cl_dep, gst_dep, gst_video_dep],
  version: '0.0.0',
  install: true)
install_headers(clv_headers, subdir: 'gstreamer-1.0/gst/clv')

import('pkgconfig').generate(clv_lib,
  filebase: 'gstreamer-clv-1.0',
  name: 'GStreamer OpenCL vision library',
  description: 'Keypoints, tracks and optical flow on GStreamer buffers',
  requires: ['gstreamer-1.0', 'gstreamer-video-1.0'],
  subdirs: 'gstreamer-1.0')

gir_scanner = find_program('g-ir-scanner', required: get_option('introspection'))
build_gir = gir_scanner.found() and (get_option('introspection').enabled() or
  not meson.is_cross_build() and dependency('gobject-introspection-1.0', required: false).found())
if build_gir
  clv_gir = import('gnome').generate_gir(clv_lib,
    sources: clv_headers + clv_sources,
    namespace: 'GstClv',
    nsversion: '1.0',
    symbol_prefix: 'gst_clv',
    export_packages: 'gstreamer-clv-1.0',
    header: 'gst/clv/clv.h',
    includes: ['Gst-1.0', 'GstVideo-1.0'],
    extra_args: ['--quiet', '--identifier-prefix=GstClv', '--identifier-prefix=GstBoxedClv',
      '--add-init-section=extern void gst_init (gint *, gchar **); ' +
      'g_setenv ("GST_REGISTRY_DISABLE", "yes", TRUE); gst_init (NULL, NULL);'],
    install: true)
endif

gstclv_dep = declare_dependency(link_with: clv_lib,
  include_directories: root_inc,
  dependencies: [gst_dep, gst_video_dep])
meson.override_dependency('gstreamer-clv-1.0', gstclv_dep)
