# Each entry is a test program, then any other sources that it needs.
element_tests = [
  ['buffers.c'],
  ['context.c'],
  ['encoders.c'],
  ['metas.c'],
  ['random.c', 'recipe.c'],
  ['repeats.c'],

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

harness_deps = [support_dep, gstclv_dep, gst_check_dep, gst_allocators_dep, gst_app_dep]
harness_lib = static_library('harness', 'camera.c', 'digest.c', 'harness.c',
  dependencies: harness_deps)
harness_dep = declare_dependency(link_with: harness_lib, dependencies: harness_deps)

# Each suite runs all the programs with these settings of the test layer.
element_suites = {'elements': {}}
if have_layer
  element_suites += {
    'mali-arm': layer_env + {'CLV_LAYER': 'mali,import=arm'},
    'mali-khr-delayed': layer_env + {'CLV_LAYER': 'mali,import=khr,delay'},
  }
endif

foreach entry : element_tests
  name = entry[0].split('.')[0]
  program = executable('element-' + name, entry, dependencies: harness_dep)
  foreach suite, env : element_suites
    # A part for the sanitizers to run in little time.
    quick = suite == 'mali-khr-delayed' and name in ['buffers', 'metas', 'random'] or suite == 'elements' and name in ['context', 'encoders', 'lk']
    test(name, program, suite: [suite] + (quick ? ['quick'] : []), env: plugin_env + env, depends: plugin_targets,
      timeout: 600)
  endforeach
endforeach
