# SPDX-License-Identifier: MIT
# shellcheck shell=bash source-path=SCRIPTDIR disable=SC2034
# What ./run bench and ./run accuracy share.
. "$(dirname "$0")/common.sh"

programs=$top/build-bench/tests/bench
# Without this, PoCL sometimes runs a short kernel on one core.
export POCL_AFFINITY=${POCL_AFFINITY:-1}

# build_benchmarks --peers|--no-peers
build_benchmarks() {
  local options=(-Dbench=enabled -Dintrospection=disabled)

  need "${build_packages[@]}" "${media_packages[@]}" gstreamer1.0-libav
  need_device
  if [ "$1" = --peers ]; then
    need g++ libopencv-contrib-dev ffmpeg
    # A build from before OpenCV was there has to look for it again.
    [ -f "$programs/peer-opencv.so" ] || rm -rf "$top/build-bench"
  fi
  build "$top/build-bench" "${options[@]}"
  use_plugin "$top/build-bench"
}
