# SPDX-License-Identifier: MIT
# shellcheck shell=bash source-path=SCRIPTDIR
. "$(dirname "$0")/../tests/scripts/common.sh"
. "$(dirname "$0")/../tests/scripts/roots.sh"

[[ ${1:---check} == --check ]] || die "usage: ./run package [--check]"
need "${build_packages[@]}" build-essential debhelper git gobject-introspection \
  libgirepository1.0-dev

out=$top/build-package
rm -rf "$out"
mkdir -p "$out/gst-clvision"
git -C "$top" ls-files -z | tar -C "$top" -c --null -T - | tar -x -C "$out/gst-clvision"
(cd "$out/gst-clvision" && DEB_BUILD_OPTIONS=noautodbgsym dpkg-buildpackage --build=binary --no-sign)
rm -r "$out/gst-clvision"
say "Install them with: sudo apt install $(printf %q "$out")/*.deb"
[ $# -gt 0 ] || exit 0

# Each way to install, on a system that has never seen the project.
git clone -q --bare "$top" "$out/gst-clvision.git"
make_root "$cache/bare" "$(codename)" git
for way in packages install subproject; do
  say "Trying: $way"
  as_root rm -rf --one-file-system "$cache/trial"
  as_root cp -a "$cache/bare" "$cache/trial"
  in_root "$cache/trial" "$out" "$(cat "$top/debian/installed.sh"); try_$way"
done
as_root rm -rf --one-file-system "$cache/trial"
