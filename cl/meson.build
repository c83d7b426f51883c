embed = generator(find_program('embed.py'),
  output: '@PLAINNAME@.h',
  depfile: '@PLAINNAME@.d',
  arguments: ['@INPUT@', '@OUTPUT@', '@DEPFILE@'])

# Each folder adds its host code and its kernels.
cl_sources = []
cl_kernels = []
subdir('runtime')
subdir('frame')
subdir('luma')
subdir('pyramid')
subdir('resize')
subdir('bilateral')
subdir('fast')
subdir('lk')
subdir('tracker')
subdir('camera')
subdir('path')
subdir('stabilize')
subdir('match')
subdir('tvl1')
subdir('detect')
subdir('boxes')
subdir('overlay')
subdir('warp')

cl_deps = [glib_dep, opencl_dep, libm_dep, cc.find_library('dl')]
cl_lib = static_library('clv', cl_sources, embed.process(cl_kernels),
  include_directories: root_inc,
  dependencies: cl_deps,
  pic: true)
cl_dep = declare_dependency(link_with: cl_lib,
  include_directories: root_inc,
  dependencies: cl_deps)
