# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Runs inside a root that has only git, with the packages and a git repository
# in /src. Each way installs what the manual tells a user to.

fail() {
  echo "$*" >&2
  exit 1
}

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

check_documentation() {
  local html=/usr/share/doc/gstreamer1.0-clvision/html kind element name tool option

  python3 checkout/debian/links.py $html
  while read -r kind element name _; do
    [[ $kind =~ ^(element|property|signal)$ ]] || continue
    grep -q "id=\"${name:-pads}\"" "$html/element-$element.html" ||
      fail "The reference lacks the $kind $element $name"
  done <checkout/tests/user/interface.txt
  for tool in gst-clv-check gst-clv-extract; do
    for option in $($tool --help | grep -v -- --help | grep -o -- '--[a-z-]*'); do
      man $tool | grep -q -- "$option" || fail "The manual page of $tool lacks $option"
    done
  done
}

try_packages() {
  get_checkout
  apt_install /src/*.deb gcc man-db
  gst-inspect-1.0 clvision | grep 'Binary package.*Debian'
  check_documentation
  use_installed
  python3 camera_motion.py in.avi
}

# in.mp4, as the tests from outside make it.
make_tests_clip() {
  CLV_BUILD=. PYTHONPATH=checkout/tests/user python3 -c 'import shutil, support
test = support.ClipTest()
test.setUp()
shutil.copy(test.folder / "in.mp4", ".")
test.doCleanups()'
}

# The programs are built against the previous release, and not again.
try_upgrade() {
  local programs=checkout/tests/user/release-1.0 deb

  get_checkout
  apt_install --no-install-recommends /src/previous/*.deb gcc libc6-dev pocl-opencl-icd \
    python3-gi python3-numpy gstreamer1.0-{tools,plugins-base,plugins-good}
  # shellcheck disable=SC2046
  gcc $programs/program.c $(pkg-config --cflags --libs gstreamer-clv-1.0 gstreamer-app-1.0) \
    -lm -o program
  make_tests_clip
  ./program

  apt_install --no-install-recommends /src/*.deb
  for deb in /src/*.deb; do
    [ "$(dpkg-query -W "$(dpkg-deb -f "$deb" Package)" | cut -f2)" = "$(dpkg-deb -f "$deb" Version)" ]
    [ -z "$(dpkg --verify "$(dpkg-deb -f "$deb" Package)")" ]
  done
  ./program
  python3 $programs/program.py
  gst-launch-1.0 -q videotestsrc num-buffers=5 ! clstabilize ! fakesink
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
