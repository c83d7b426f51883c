# The product from outside: launch lines, examples, Python and the manual.
if not build_gir
  message('Leaving out the tests from outside: they need the typelib')
  subdir_done()
endif

python = import('python').find_installation(modules: ['gi', 'numpy'])

clv_dir = meson.project_build_root() / 'gst' / 'clv'
user_env = plugin_env + {
  'CLV_BUILD': meson.project_build_root(),
  'GI_TYPELIB_PATH': clv_dir,
  'LD_LIBRARY_PATH': clv_dir,
  'PYTHONDONTWRITEBYTECODE': '1',
}
old_program = executable('program-1.0', 'release-1.0/program.c',
  dependencies: [gstclv_dep, gst_app_dep, libm_dep])
foreach name : ['bindings', 'boxes', 'check', 'examples', 'extract', 'interface', 'promises', 'recipes']
  test(name, python, args: files('test_@0@.py'.format(name)), suite: 'user',
    env: user_env, depends: [plugin_targets, clv_gir, examples, check_tool, extract_tool, old_program], timeout: 600)
endforeach
