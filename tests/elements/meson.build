# Each entry is a test program, then any other sources that it needs.
element_tests = [
  # resize
  ['resize.c', '../reference/resize.c'],
  ['geometry.c', '../../gst/plugin/gstclvgeometry.c'],

  # bilateral
  ['bilateral.c', '../reference/bilateral.c'],

  # fast
  ['fast.c', '../reference/fast.c'],

  # lk
  ['lk.c'],

  # tvl1
  ['tvl1.c', '../reference/tvl1.c'],

  # overlay
  ['overlay.c'],
]

harness_deps = [support_dep, gstclv_dep, gst_check_dep, gst_allocators_dep]
harness_lib = static_library('harness', 'harness.c', dependencies: harness_deps)
harness_dep = declare_dependency(link_with: harness_lib, dependencies: harness_deps)

# A first run compiles kernels, which takes far longer than check's 4 seconds.
element_env = {
  'CK_DEFAULT_TIMEOUT': '600',
  'GST_PLUGIN_PATH': plugin_dir,
  'GST_REGISTRY': meson.current_build_dir() / 'registry.bin',
}

element_programs = {}
foreach entry : element_tests
  name = entry[0].split('.')[0]
  program = executable('element-' + name, entry, dependencies: harness_dep)
  element_programs += {name: program}
  test(name, program, suite: 'elements', env: element_env, depends: plugin_lib,
    timeout: 600)
endforeach
