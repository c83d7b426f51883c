#!/busybox sh
# SPDX-License-Identifier: MIT
# shellcheck shell=dash
# The first process of the camera's guest. It has seven of vivid's cameras, and
# the host's programs, build and kernel caches over 9p.

set_up() {
  /busybox mkdir -p /proc /sys /dev /tmp /usr "$top" "$guest/shared"
  /busybox mount -t proc none /proc
  /busybox mount -t sysfs none /sys
  /busybox mount -t devtmpfs none /dev
  for module in /modules/*; do
    case $module in
      *vivid*) /busybox insmod "$module" n_devs=7 multiplanar=1,2 node_types=1,1,1,1,1,1,1 ;;
      *) /busybox insmod "$module" ;;
    esac
  done
  share=trans=virtio,version=9p2000.L,msize=512000,cache=loose
  /busybox mount -t 9p -o "$share,ro" usr /usr
  /busybox mount -t 9p -o "$share,ro" top "$top"
  /busybox mount -t 9p -o "$share" shared "$guest/shared"
  chmod 666 /dev/video*
  chmod 1777 /tmp
}

# as_user USER_ID COMMAND...
as_user() {
  id=$1
  shift
  /usr/bin/setpriv --reuid="$id" --regid="$id" --clear-groups "$@"
}

# expect PATTERN...: the report has a line for each.
expect() {
  cat /tmp/report
  for pattern; do grep -q -- "$pattern" /tmp/report; done
}

run_tests() {
  check=$top/build/gst/tools/gst-clv-check

  # The caches are used only by the user who owns them.
  as_user "$user" "$top/build/tests/ports/vivid"

  CLV_LAYER=mali,import=arm as_user "$user" "$check" --camera /dev/video1 --width 320 --height 180 >/tmp/report
  expect 'auto.*dma-buf. It is imported without a copy' 'dmabuf.* is imported'
  CLV_LAYER=mali as_user "$user" "$check" --camera /dev/video0 --width 320 --height 180 >/tmp/report
  expect 'auto.*dma-buf. It is copied: the driver has neither'

  # A GPU's node that only its group may open.
  mknod -m 660 /dev/mali0 c 1 3
  chgrp video /dev/mali0
  cp "$check" "$top"/build/gst/clv/libgstclv-1.0.so.0 "$GST_REGISTRY" /tmp
  OPENCL_LAYERS='' OCL_ICD_VENDORS=/tmp GST_REGISTRY=/tmp/registry.bin LD_LIBRARY_PATH=/tmp \
    as_user 65534 /tmp/gst-clv-check >/tmp/report || true
  expect 'no access to ./dev/mali0.. Join the group .video'
}

top='' guest='' user=''
# shellcheck disable=SC1091
. /settings
(
  set -e
  set_up
  run_tests
  echo 'The guest has passed.'
)
/busybox sync
/busybox poweroff -f
