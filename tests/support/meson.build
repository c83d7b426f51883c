support_lib = static_library('support',
  'drive.c',
  'picture.c',
  'scene.c',
  'support.c',
  'tracking.c',
  'world.c',
  dependencies: cl_dep)
support_dep = declare_dependency(link_with: support_lib, dependencies: cl_dep)
