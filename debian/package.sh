# SPDX-License-Identifier: MIT
# shellcheck shell=bash source-path=SCRIPTDIR
. "$(dirname "$0")/../tests/scripts/common.sh"
. "$(dirname "$0")/../tests/scripts/roots.sh"

# The commit of the release whose packages these must upgrade.
previous_release=1c6686e
trials=(lintian packages upgrade install subproject)
out=$top/build-package

# copy_source FOLDER: makes FOLDER anew, with the files that git tracks in
# FOLDER/gst-clvision.
copy_source() {
  need git
  rm -rf "$1"
  mkdir -p "$1/gst-clvision"
  git -C "$top" ls-files -z | tar -C "$top" -c --null -T - | tar -x -C "$1/gst-clvision"
}

# build_in FOLDER KIND: turns FOLDER/gst-clvision into packages, without the
# debugging information that would only be stripped.
build_in() {
  need "${build_packages[@]}" build-essential debhelper gobject-introspection \
    libgirepository1.0-dev lowdown gi-docgen python3-gi
  (cd "$1/gst-clvision" && DEB_BUILD_OPTIONS='noautodbgsym terse' DEB_CFLAGS_APPEND=-g0 \
    dpkg-buildpackage --build="$2" --no-sign)
  rm -r "$1/gst-clvision"
}

try_lintian() {
  need lintian
  lintian --allow-root --display-info --fail-on error,warning,info "$out"/*.changes
}

# try_in_root NAME: a function of installed.sh, on a system that has never seen
# the project.
try_in_root() {
  make_root "$cache/bare" "$(codename)" git
  as_root rm -rf --one-file-system "$cache/trial"
  as_root cp -a "$cache/bare" "$cache/trial"
  in_root "$cache/trial" "$out" "$(cat "$top/debian/installed.sh"); try_$1" ||
    die "the trial $1 failed; its root is $cache/trial"
  as_root rm -rf --one-file-system "$cache/trial"
}

build_previous_release() {
  mkdir -p "$out/previous/gst-clvision"
  git -C "$top" archive "$previous_release" | tar -x -C "$out/previous/gst-clvision"
  build_in "$out/previous" binary
}

check() {
  local trial

  [ $# -gt 0 ] || set -- "${trials[@]}"
  for trial; do
    [[ " ${trials[*]} " == *" $trial "* ]] || die "unknown trial $trial; choose from ${trials[*]}"
  done
  copy_source "$out"
  build_in "$out" full
  git clone -q --bare "$top" "$out/gst-clvision.git"
  for trial; do
    say "Trying: $trial"
    [ "$trial" != upgrade ] || build_previous_release
    if [ "$trial" = lintian ]; then try_lintian; else try_in_root "$trial"; fi
  done
  say "Passed: $*"
}

cross_build() {
  copy_source "$out-arm64"
  make_root "$cache/cross" "$(codename)" build-essential crossbuild-essential-arm64 qemu-user
  in_root "$cache/cross" "$out-arm64" "$(cat "$top/debian/cross.sh")"
  rm -r "$out-arm64/gst-clvision"
  cp "$cache/cross"/build/*.deb "$out-arm64"
  say "The packages are in $out-arm64"
}

case ${1:-} in
  '')
    copy_source "$out"
    build_in "$out" binary
    say "Install them with: sudo apt install $(printf %q "$out")/*.deb"
    ;;
  --check) check "${@:2}" ;;
  --arm64) cross_build ;;
  *) die "usage: ./run package [--check [TRIAL...] | --arm64]" ;;
esac
