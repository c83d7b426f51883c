subdir('support')
if get_option('bench').enabled()
  subdir('bench')
endif
if not get_option('tests').enabled()
  subdir_done()
endif

subdir('algorithms')

# A first run compiles kernels, which takes far longer than check's 4 seconds.
# The tests open thousands of contexts, so they name a cache, which is then filled on PoCL too.
plugin_env = {
  'CK_DEFAULT_TIMEOUT': '600',
  'GST_CLV_CACHE_DIR': meson.current_build_dir() / 'kernels',
  'GST_CLV_TUNING': '',
  'GST_PLUGIN_PATH': plugin_dir,
  'GST_REGISTRY': meson.current_build_dir() / 'registry.bin',
}
plugin_targets = [plugin_lib]

if get_option('b_sanitize') == 'thread'
  glib_sync = shared_library('glib-sync', 'sanitizers/glib-sync.c',
    override_options: ['b_sanitize=none'])
  plugin_env += {'LD_PRELOAD': glib_sync.full_path()}
  plugin_targets += glib_sync
endif

# Loaders have had layers since they have had OpenCL 3.0.
have_layer = opencl_dep.version().version_compare('>= 3.0') and cc.has_header('CL/cl_layer.h')
if have_layer
  subdir('layer')
  layer_env = {'OPENCL_LAYERS': layer_lib.full_path()}
  plugin_targets += [layer_lib, sabotage_lib]
else
  message('This OpenCL loader has no layers, so the tests of drivers and faults are left out')
endif

subdir('elements')
if have_layer
  subdir('drivers')
  subdir('ports')
endif
if not meson.is_cross_build()
  subdir('user')
endif
