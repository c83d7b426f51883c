# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Runs inside a root that has the cross compiler, with the source in /src. It
# builds the arm64 packages in /build, installs them, and tries them under qemu.

# Debian 12 cannot make introspection data for another architecture.
profiles=cross,pkg.gst-clvision.nogir
export DEBIAN_FRONTEND=noninteractive DEB_BUILD_OPTIONS='noautodbgsym nocheck terse'

rm -rf /build
cp -r /src /build
cd /build/gst-clvision || exit
dpkg --add-architecture arm64
apt-get -qq update
apt-get -qq build-dep --no-install-recommends --arch-only -a arm64 -P "$profiles" . >/dev/null
dpkg-buildpackage --build=any --host-arch arm64 -P"$profiles" --no-sign

apt-get -qq install --no-install-recommends --reinstall /build/*.deb gstreamer1.0-tools:arm64 >/dev/null
qemu-aarch64 /usr/bin/gst-clv-check --version
GST_REGISTRY_FORK=no qemu-aarch64 /usr/bin/gst-inspect-1.0 clvision
