# Each algorithm adds NAME.c, and opencv-NAME.cpp and npp-NAME.c if it has them.
bench_cases = []
accuracy_sources = []
opencv_sources = ['opencv.cpp']
npp_sources = []

# resize
bench_cases += 'resize.c'
opencv_sources += 'opencv-resize.cpp'
npp_sources += 'npp-resize.c'

# bilateral
bench_cases += 'bilateral.c'
opencv_sources += 'opencv-bilateral.cpp'
npp_sources += ['npp-peer.c', 'npp-bilateral.c']

# fast
bench_cases += 'fast.c'
opencv_sources += 'opencv-fast.cpp'

# lk
bench_cases += ['lk.c', 'lk-job.c']
accuracy_sources += ['accuracy-tracks.c', 'lk-job.c']
opencv_sources += 'opencv-lk.cpp'

# tvl1
bench_cases += ['tvl1.c', 'flow-run.c', '../reference/tvl1.c']
accuracy_sources += ['accuracy-flow.c', 'flow-run.c']
opencv_sources += 'opencv-tvl1.cpp'

bench_deps = [
  support_dep,
  gstclv_dep,
  gst_app_dep,
  dependency('gmodule-2.0'),
]
bench_lib = static_library('bench', 'footage.c', 'peers.c', 'samples.c',
  dependencies: bench_deps)

executable('clv-bench', 'main.c', 'measure.c', 'floor.c', 'pipelines.c', 'streams.c', bench_cases,
  embed.process('floor.cl'),
  link_with: bench_lib,
  dependencies: bench_deps)
executable('clv-accuracy', 'accuracy.c', accuracy_sources,
  link_with: bench_lib,
  dependencies: bench_deps)

# Debian's libopencv-contrib-dev comes without a pkg-config file.
peer_dirs = ['/usr/local/cuda/lib64']
if add_languages('cpp', required: false, native: false)
  cpp = meson.get_compiler('cpp')
  opencv_args = ['-isystem', '/usr/include/opencv4']
  if cpp.has_header('opencv2/optflow.hpp', args: opencv_args)
    opencv_deps = [glib_dep, opencl_dep]
    foreach name : ['optflow', 'video', 'features2d', 'imgproc', 'core']
      opencv_deps += cpp.find_library('opencv_' + name)
    endforeach
    shared_module('peer-opencv', opencv_sources,
      name_prefix: '',
      include_directories: root_inc,
      cpp_args: opencv_args + ['-DCL_TARGET_OPENCL_VERSION=120', '-Wno-unused-parameter'],
      dependencies: opencv_deps)
  endif
endif

npp_args = ['-isystem', '/usr/local/cuda/include']
if npp_sources.length() > 0 and cc.has_header('nppi.h', args: npp_args)
  npp_deps = [glib_dep]
  foreach name : ['nppig', 'nppif', 'nppc', 'cudart']
    npp_deps += cc.find_library(name, dirs: peer_dirs)
  endforeach
  shared_module('peer-npp', npp_sources,
    name_prefix: '',
    include_directories: root_inc,
    c_args: npp_args,
    dependencies: npp_deps)
endif
