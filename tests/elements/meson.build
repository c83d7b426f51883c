# Each entry is a test program, then any other sources that it needs.
element_tests = [
  ['base.c'],
  ['bilateral.c', '../reference/bilateral.c'],
  ['boxes.c'],
  ['buffers.c'],
  ['cameramotion.c'],
  ['context.c'],
  ['encoders.c'],
  ['fast.c', '../reference/fast.c'],
  ['formats.c'],
  ['geometry.c'],
  ['lk.c'],
  ['metas.c'],
  ['motiondetect.c'],
  ['neighbours.c'],
  ['overlay.c'],
  ['random.c', 'recipe.c'],
  ['repeats.c'],
  ['resize.c', '../reference/resize.c'],
  ['sizes.c'],
  ['stabilize.c'],
  ['streams.c'],
  ['tvl1.c', '../reference/tvl1.c', '../reference/match.c'],
  ['warp.c', '../reference/warp.c'],
]

harness_deps = [support_dep, base_dep, gst_check_dep, gst_app_dep,
  dependency('gstreamer-controller-1.0', version: gst_version)]
harness_lib = static_library('harness', 'camera.c', 'digest.c', 'harness.c', 'probe.c', 'registry.c',
  dependencies: harness_deps)
harness_dep = declare_dependency(link_with: harness_lib, dependencies: harness_deps)

# Each suite runs the programs with these settings of the test layer.
element_suites = {'elements': {}}
if have_layer
  element_suites += {
    'mali-arm': layer_env + {'CLV_LAYER': 'mali,import=arm'},
    'mali-khr-delayed': layer_env + {'CLV_LAYER': 'mali,import=khr,delay'},
  }
endif

# Arm's import differs from Khronos's only in how a frame gets in.
input_tests = ['base', 'buffers', 'formats', 'metas', 'random', 'streams']

# The part that the sanitizers can run in little time, by suite.
quick_tests = {
  'elements': ['base', 'context', 'encoders', 'lk', 'neighbours'],
  'mali-khr-delayed': ['buffers', 'metas', 'random', 'streams'],
}

# Those with the most threads, which ThreadSanitizer runs in the quick part.
thread_tests = ['base', 'context', 'metas', 'random']

foreach entry : element_tests
  name = entry[0].split('.')[0]
  program = executable('element-' + name, entry, dependencies: harness_dep)
  foreach suite, env : element_suites
    if suite == 'mali-arm' and name not in input_tests
      continue
    endif
    test(name, program, suite: [suite] + (name in quick_tests.get(suite, []) ? ['quick'] : []) +
      (suite == 'elements' and name in thread_tests ? ['threads'] : []),
      env: plugin_env + env, depends: plugin_targets, timeout: 600)
  endforeach
endforeach

if yaml_dep.found()
  test('calibration', executable('calibration', 'calibration.c', calibration_sources,
      dependencies: [cl_dep, yaml_dep]),
    args: '--tap', protocol: 'tap', suite: ['elements', 'quick'])
endif
