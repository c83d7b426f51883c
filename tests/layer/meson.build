layer_lib = shared_library('clvlayer', 'calls.c', 'device.c', 'memory.c', 'queue.c', 'state.c',
  include_directories: root_inc,
  dependencies: [glib_dep, opencl_dep.partial_dependency(compile_args: true, includes: true)])
layer_dep = declare_dependency(link_with: layer_lib)

sabotage_lib = shared_module('clvsabotage', 'sabotage.c',
  dependencies: [glib_dep, opencl_dep.partial_dependency(compile_args: true, includes: true)])
