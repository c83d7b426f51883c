# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Runs inside a root that has only git, with the packages and a git repository
# in /src. Each way installs what the manual tells a user to.

apt_install() {
  apt-get -qq update
  DEBIAN_FRONTEND=noninteractive apt-get -qq install "$@" >/dev/null
}

prepare_to_build() {
  apt_install --no-install-recommends dpkg-dev gcc libc6-dev meson pkg-config \
    libgstreamer-plugins-base1.0-dev ocl-icd-opencl-dev libgirepository1.0-dev \
    libyaml-dev pocl-opencl-icd gstreamer1.0-{tools,plugins-base,plugins-good}
}

get_checkout() {
  cd /root || exit
  git config --global safe.directory '*'
  git clone -q /src/gst-clvision.git checkout
  cp checkout/docs/examples/{tracks.c,camera_motion.py} .
}

run_pipeline() {
  gst-launch-1.0 -q videotestsrc pattern=circular horizontal-speed=2 num-buffers=5 ! jpegenc \
    ! avimux ! filesink location=in.avi
  gst-launch-1.0 -q filesrc location=in.avi ! decodebin ! clresize width=160 ! clbilateral \
    ! clfast ! cllktracker ! cltvl1flow ! tee name=t \
    t. ! queue ! cloverlay ! videoconvert ! fakesink \
    t. ! queue ! clkeypointenc ! filesink location=tracks.jsonl \
    t. ! queue ! clflowenc ! multifilesink location=%05d.flo
  [ "$(wc -l <tracks.jsonl)" = 5 ] && [ -s 00003.flo ] && [ ! -e 00004.flo ]
}

use_installed() {
  rm -r checkout
  gst-clv-check clfast
  run_pipeline
  # shellcheck disable=SC2046
  gcc tracks.c $(pkg-config --cflags --libs gstreamer-clv-1.0 gstreamer-app-1.0) -o tracks
  ./tracks 'filesrc location=in.avi ! decodebin'
}

try_packages() {
  get_checkout
  apt_install /src/*.deb gcc
  use_installed
  python3 camera_motion.py in.avi
}

try_install() {
  get_checkout
  prepare_to_build
  meson setup checkout/build checkout --prefix=/usr >/dev/null
  meson install -C checkout/build >/dev/null
  use_installed
}

try_subproject() {
  get_checkout
  rm -r checkout
  prepare_to_build
  mkdir subprojects
  printf '%s\n' '[wrap-git]' 'url = file:///src/gst-clvision.git' 'revision = head' \
    '[provide]' 'dependency_names = gstreamer-clv-1.0' >subprojects/gst-clvision.wrap
  printf '%s\n' "project('app', 'c')" "executable('tracks', 'tracks.c'," \
    "  dependencies: [dependency('gstreamer-clv-1.0'), dependency('gstreamer-app-1.0')])" >meson.build
  meson setup build >/dev/null
  ninja -C build >/dev/null
  export GST_PLUGIN_PATH=$PWD/build/subprojects/gst-clvision/gst/plugin
  run_pipeline
  build/tracks 'filesrc location=in.avi ! decodebin'
}
