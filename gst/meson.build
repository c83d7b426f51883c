subdir('clv')
subdir('base')
subdir('elements')
subdir('tools')

# Users of a build tree set GST_PLUGIN_PATH to its gst/plugin.
plugin_link = custom_target('plugin-link',
  output: 'plugin',
  command: ['sh', '-c', 'rm -rf "$0" && ln -s elements "$0"', '@OUTPUT@'],
  build_by_default: true)
