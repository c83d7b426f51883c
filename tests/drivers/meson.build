# These steer the test layer, so they link it as well as having it loaded.
foreach name : ['board', 'cache', 'endurance', 'faults', 'inputs', 'lists', 'neighbours', 'poses', 'work']
  test(name, executable('driver-' + name, name + '.c', dependencies: [harness_dep, layer_dep]),
    suite: ['drivers'] + (name in ['faults', 'lists', 'work'] ? ['quick'] : []),
    env: plugin_env + layer_env, depends: plugin_targets, timeout: 900)
endforeach
