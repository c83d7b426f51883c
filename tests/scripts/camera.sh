# SPDX-License-Identifier: MIT
# shellcheck shell=bash disable=SC2154
# The camera port: Debian's kernel with its vivid driver, in an emulated machine
# without a network. Source common.sh first.

guest=$cache/guest

# Unpacks the kernel that apt would install, unless there is one.
fetch_kernel() {
  local package

  [ ! -d "$guest/kernel" ] || return 0
  apt-cache show linux-image-amd64 >/dev/null 2>&1 || as_root apt-get -qq update
  package=$(apt-cache depends linux-image-amd64 | awk '$1 == "Depends:" && !found++ { print $2 }')
  say "Unpacking $package into $guest"
  rm -rf "$guest"
  mkdir -p "$guest"
  (cd "$guest" && apt-get -qq -o APT::Sandbox::User="$(id -un)" download "$package" &&
    dpkg-deb -x ./*.deb kernel.new && rm ./*.deb)
  [ -d "$guest/kernel.new/lib" ] || ln -s usr/lib "$guest/kernel.new/lib"
  /sbin/depmod -b "$guest/kernel.new" "$(ls "$guest/kernel.new/lib/modules")"
  mv "$guest/kernel.new" "$guest/kernel"
}

# The environment of the tests. An emulated compile takes minutes, so the host
# and the guest share their caches, and PoCL has the same processor in both.
print_settings() {
  local shared=$guest/shared

  printf 'export %s=%q\n' top "$top" guest "$guest" user "$(id -u)" PATH /usr/bin:/usr/sbin \
    POCL_KERNELLIB_NAME sse41 POCL_LLVM_CPU_NAME penryn POCL_MAX_PTHREAD_COUNT 1 \
    POCL_CACHE_DIR "$shared/pocl" GST_CLV_CACHE_DIR "$shared/kernels" GST_CLV_TUNING '' \
    GST_CLV_VARIANT '' GST_CLV_DEVICE '' OCL_ICD_VENDORS "$shared/pocl.icd" \
    OPENCL_LAYERS "$top/build/tests/layer/libclvlayer.so" GST_PLUGIN_PATH "$top/build/gst/plugin" \
    GST_PLUGIN_SYSTEM_PATH "$shared/plugins" GST_REGISTRY "$shared/registry.bin"
}

rehearse() (
  local plugins=$guest/shared/plugins

  say "Compiling the guest's kernels"
  rm -rf "$plugins" "$guest/shared/registry.bin"
  mkdir -p "$plugins"
  ln -s "$(pkg-config --variable=pluginsdir gstreamer-1.0)"/libgst{coreelements,multifile,video4linux2,videotestsrc}.so \
    "$plugins"
  cp /etc/OpenCL/vendors/pocl.icd "$guest/shared"
  eval "$(print_settings)"
  CLV_REHEARSAL=1 "$top/build/tests/ports/vivid" >"$guest/rehearsal.log" ||
    die "the test fails without a camera; see $guest/rehearsal.log"
)

make_initramfs() {
  local tree=$guest/tree count=100 module name

  rm -rf "$tree"
  mkdir -p "$tree"/{modules,etc}
  for name in bin lib lib64; do ln -s "usr/$name" "$tree/$name"; done
  cp /bin/busybox "$tree"
  cp "$top/tests/ports/guest-init.sh" "$tree/init"
  echo 'video:x:44:' >"$tree/etc/group"
  { print_settings && echo 'export GST_REGISTRY_UPDATE=no'; } >"$tree/settings"

  # Numbered in the order of loading.
  /sbin/modprobe -d "$guest/kernel" -S "$(ls "$guest/kernel/lib/modules")" --show-depends \
    -a virtio_pci 9pnet_virtio 9p vivid | awk '$1 == "insmod" && !seen[$2]++ { print $2 }' |
    while read -r module; do cp "$module" "$tree/modules/$((count++))-${module##*/}"; done
  (cd "$tree" && find . | /bin/busybox cpio -o -H newc 2>/dev/null) >"$guest/initramfs"
}

camera() {
  local model

  [ "$(uname -m)" = x86_64 ] || die "the camera's guest runs this machine's programs, which must be x86-64"
  need qemu-system-x86 busybox-static kmod pocl-opencl-icd
  build_for_tests
  fetch_kernel
  rehearse
  make_initramfs

  # PoCL names its device by the processor's model. qemu doubles a comma in a value.
  model=$(awk -F ': ' '/^model name/ && !found++ { print $2 }' /proc/cpuinfo)
  say "Booting the guest"
  timeout --foreground 1800 qemu-system-x86_64 -accel tcg -cpu "max,model-id=${model//,/,,}" -m 2G \
    -nic none -display none -monitor none -serial stdio -no-reboot \
    -kernel "$guest"/kernel/boot/vmlinuz-* -initrd "$guest/initramfs" \
    -append 'console=ttyS0 loglevel=2 panic=-1 no_timer_check mitigations=off' \
    -virtfs local,mount_tag=usr,path=/usr,security_model=none,readonly=on \
    -virtfs "local,mount_tag=top,path=${top//,/,,},security_model=none,readonly=on" \
    -virtfs "local,mount_tag=shared,path=${guest//,/,,}/shared,security_model=none" </dev/null |
    tee "$guest/console.log"
  grep -q '^The guest has passed' "$guest/console.log" || die "the camera's tests failed"
}
