# SPDX-License-Identifier: MIT
# shellcheck shell=bash disable=SC2034
# What the scripts behind ./run share.
set -euo pipefail

top=$(readlink -f "$(dirname "${BASH_SOURCE[0]}")/../..")
# Downloads and system roots, which are worth keeping between checkouts.
cache=${XDG_CACHE_HOME:-$HOME/.cache}/gst-clvision-dev

# Without dpkg-dev, Meson installs into a lib64 that Debian does not look in.
build_packages=(dpkg-dev gcc libc6-dev meson ninja-build pkg-config libgstreamer1.0-dev
  libgstreamer-plugins-base1.0-dev ocl-icd-opencl-dev libyaml-dev libpng-dev)
media_packages=(gstreamer1.0-tools gstreamer1.0-plugins-base
  gstreamer1.0-plugins-good)
test_packages=("${media_packages[@]}" gobject-introspection
  libgirepository1.0-dev gir1.2-gst-plugins-base-1.0 python3-gi python3-numpy
  jq locales parallel ffmpeg gstreamer1.0-libav python3-opencv)

say() { printf '==> %s\n' "$*" >&2; }

die() {
  printf 'run: %s\n' "$*" >&2
  exit 1
}

as_root() {
  if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# need PACKAGE...: installs those that are missing.
need() {
  local package missing=()

  if ! command -v apt-get >/dev/null; then
    say "Not Debian: assuming that the equivalents of these are installed: $*"
    return
  fi
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0

  say "Installing ${missing[*]}"
  as_root apt-get -qq update
  as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq install \
    --no-install-recommends "${missing[@]}" >/dev/null
}

need_device() {
  need clinfo
  [[ $(clinfo -l) == *'Device #'* ]] || need pocl-opencl-icd
}

# configure FOLDER [OPTION...]: does so on first use.
configure() {
  [ -f "$1/build.ninja" ] || meson setup "$1" "$top" "${@:2}" >&2
}

# build FOLDER [OPTION...]: configures and compiles.
build() {
  configure "$@"
  ninja -C "$1" >&2
}

# The build that the tests, the linters and Oclgrind share.
build_for_tests() {
  need "${build_packages[@]}" "${test_packages[@]}"
  need_device
  build "$top/build" -Dwerror=true -Dbench=enabled -Dtests=enabled -Dintrospection=enabled
}

# use_plugin FOLDER: makes GStreamer find the plugin built there.
use_plugin() {
  export GST_PLUGIN_PATH=$1/gst/plugin GST_REGISTRY=$1/registry.bin
}

# run_tests FOLDER [ARGUMENT...]: meson test, ending with a plain count.
run_tests() {
  local status=0 log=$1/meson-logs/testlog.json

  PYTHONUNBUFFERED=1 meson test -C "$1" --print-errorlogs "${@:2}" || status=$?
  [ ! -f "$log" ] ||
    echo "$(grep -c '"result": "OK"' "$log") passed, $(grep -Evc '"result": "(OK|SKIP)"' "$log") failed"
  return $status
}

# fetch_clip PACKAGE NAME: prints the path of a video out of a Debian package.
fetch_clip() {
  if [ ! -s "$cache/$2" ]; then
    local scratch

    command -v apt-get >/dev/null || die "the sample clip comes from Debian; name a video instead"
    say "Fetching $2 from Debian's $1"
    mkdir -p "$cache"
    scratch=$(mktemp -d "$cache/fetch.XXXXXX")
    apt-cache show "$1" >/dev/null 2>&1 || as_root apt-get -qq update >&2
    (cd "$scratch" && apt-get -qq -o APT::Sandbox::User="$(id -un)" download "$1" >&2 &&
      dpkg-deb --fsys-tarfile ./*.deb | tar -xO --wildcards "*/$2" >clip) ||
      die "cannot get $2 from $1; name a video instead"
    mv "$scratch/clip" "$cache/$2"
    rm -r "$scratch"
  fi
  echo "$cache/$2"
}
