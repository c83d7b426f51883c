lowdown = find_program('lowdown', required: get_option('man'))
if lowdown.found()
  foreach tool : ['gst-clv-check', 'gst-clv-extract']
    custom_target(tool + '.1',
      input: '..' / tool + '.md',
      output: tool + '.1',
      command: [find_program('manpage.py'), lowdown, meson.project_version(), '@INPUT@'],
      capture: true,
      install: true,
      install_dir: get_option('mandir') / 'man1')
  endforeach
endif

gi_docgen = find_program('gi-docgen', required: get_option('doc'))
if not gi_docgen.found()
  subdir_done()
elif not build_gir
  assert(get_option('doc').auto(), 'The reference needs introspection')
  subdir_done()
endif

pages = custom_target('pages',
  input: ['pages.py', plugin_lib],
  output: 'pages',
  depfile: 'pages.d',
  depend_files: 'elements.py',
  command: [find_program('env'), 'GST_REGISTRY_DISABLE=yes',
    import('python').find_installation(modules: 'gi'), '-B', '@INPUT0@',
    meson.project_source_root(), '@INPUT1@', meson.project_version(), '@OUTPUT@', '@DEPFILE@'])

custom_target('html',
  input: [clv_gir[0], pages],
  output: 'html',
  command: [gi_docgen, 'generate', '--quiet', '--fatal-warnings', '--no-namespace-dir',
    '--config', pages.full_path() / 'config.toml', '--content-dir', '@INPUT1@',
    '--output-dir', '@OUTPUT@', '@INPUT0@'],
  install: true,
  install_dir: get_option('datadir') / 'doc' / 'gstreamer1.0-clvision')
