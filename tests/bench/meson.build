bench_cases = ['bilateral.c', 'camera.c', 'detect.c', 'fast.c', 'lk.c', 'lk-job.c', 'resize.c', 'tvl1.c', 'flow-run.c',
  'warp.c', '../reference/tvl1.c', '../reference/match.c']
accuracy_sources = ['accuracy-flow.c', 'accuracy-tracks.c', 'flow-run.c', 'lk-job.c']
opencv_sources = ['opencv.cpp', 'opencv-bilateral.cpp', 'opencv-boxes.cpp', 'opencv-camera.cpp',
  'opencv-detect.cpp', 'opencv-fast.cpp', 'opencv-lk.cpp',
  'opencv-resize.cpp', 'opencv-tvl1.cpp', 'opencv-warp.cpp']
npp_sources = ['npp-bilateral.c', 'npp-peer.c', 'npp-resize.c', 'npp-warp.c']

bench_deps = [
  support_dep,
  gstclv_dep,
  gst_app_dep,
  dependency('gmodule-2.0'),
]
bench_lib = static_library('bench', 'footage.c', 'peers.c', 'samples.c',
  dependencies: bench_deps)

executable('clv-bench', 'main.c', 'boxes.c', 'measure.c', 'floor.c', 'overhead.c', 'pipelines.c',
  'conversions.c', 'stabilize.c', 'start-up.c', 'streams.c', bench_cases, embed.process('floor.cl'),
  export_dynamic: true,
  link_with: bench_lib,
  dependencies: bench_deps)
executable('clv-accuracy', 'accuracy.c', accuracy_sources,
  link_with: bench_lib,
  dependencies: [bench_deps, dependency('libpng')])

# Debian's libopencv-contrib-dev comes without a pkg-config file.
if add_languages('cpp', required: false, native: false)
  cpp = meson.get_compiler('cpp')
  opencv_args = ['-isystem', '/usr/include/opencv4']
  if cpp.has_header('opencv2/optflow.hpp', args: opencv_args)
    opencv_deps = [glib_dep, opencl_dep]
    foreach name : ['tracking', 'optflow', 'video', 'calib3d', 'features2d', 'imgproc', 'core']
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
if cc.has_header('nppi.h', args: npp_args)
  npp_deps = [glib_dep]
  foreach name : ['nppig', 'nppif', 'nppc', 'cudart']
    npp_deps += cc.find_library(name, dirs: '/usr/local/cuda/lib64')
  endforeach
  shared_module('peer-npp', npp_sources,
    name_prefix: '',
    include_directories: root_inc,
    c_args: npp_args,
    dependencies: npp_deps)
endif
