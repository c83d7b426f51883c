# SPDX-License-Identifier: MIT
# shellcheck shell=bash source-path=SCRIPTDIR
. "$(dirname "$0")/common.sh"
. "$(dirname "$0")/roots.sh"
. "$(dirname "$0")/camera.sh"

# Emulators and llvmpipe need small frames and much time.
check_options='--width 160 --height 128 --time-limit 600'

trixie_packages=(pocl-opencl-icd mesa-opencl-icd libgstreamer-plugins-bad1.0-dev)

# test_in_root SUITE 'SET-UP COMMANDS' 'MESON TEST ARGUMENTS' DRIVER...
test_in_root() {
  make_root "$cache/$1" "$1" "${build_packages[@]}" "${test_packages[@]}" "${@:4}"
  in_root "$cache/$1" "$top" "
    . /src/tests/scripts/common.sh
    build /build -Dwerror=true -Dtests=enabled
    $2
    run_tests /build --timeout-multiplier 4 $3
    use_plugin /build
    /build/gst/tools/gst-clv-check $check_options"
}

debian11() {
  test_in_root bullseye 'if grep -qw avx2 /proc/cpuinfo; then
      gcc -shared -fPIC /src/tests/ports/host-cpu.c -o /build/host-cpu.so
      export LD_PRELOAD=/build/host-cpu.so
    fi' '' pocl-opencl-icd
}

debian13() {
  test_in_root trixie 'export OCL_ICD_VENDORS=pocl.icd' '' "${trixie_packages[@]}"
}

# Only the kernels that Panfrost would run: llvmpipe compiles the others for
# tens of minutes.
rusticl() {
  test_in_root trixie 'export OCL_ICD_VENDORS=rusticl.icd RUSTICL_ENABLE=llvmpipe GST_CLV_VARIANT=mali' \
    '--suite algorithms --suite elements' "${trixie_packages[@]}"
}

aarch64() (
  local root=$cache/arm64 folder=$top/build-aarch64
  local libs=$root/usr/lib/aarch64-linux-gnu

  need "${build_packages[@]}" qemu-user-static gcc-aarch64-linux-gnu libc6-dev-arm64-cross
  unpack_arm64 "$root" "$(codename)" libgstreamer-plugins-base1.0-dev \
    gstreamer1.0-plugins-base gstreamer1.0-plugins-good ocl-icd-opencl-dev pocl-opencl-icd
  mkdir -p "$folder"
  cat >"$folder/cross.ini" <<END
[binaries]
c = ['aarch64-linux-gnu-gcc', '--sysroot=$root']
ar = 'aarch64-linux-gnu-ar'
pkgconfig = 'pkg-config'
exe_wrapper = ['qemu-aarch64-static', '-cpu', 'cortex-a72', '-L', '$root',
  '-E', 'LD_LIBRARY_PATH=$libs']

[properties]
sys_root = '$root'
pkg_config_libdir = '$libs/pkgconfig:$root/usr/share/pkgconfig'

[host_machine]
system = 'linux'
cpu_family = 'aarch64'
cpu = 'cortex-a72'
endian = 'little'
END
  build "$folder" --cross-file "$folder/cross.ini" -Dwerror=true -Dtests=enabled

  # PoCL links each kernel, for which it gets this machine's cross linker.
  LIBRARY_PATH=$(dirname "$(aarch64-linux-gnu-gcc -print-libgcc-file-name)"):/usr/aarch64-linux-gnu/lib
  export LIBRARY_PATH COMPILER_PATH=/usr/aarch64-linux-gnu/bin \
    OCL_ICD_VENDORS=$root/etc/OpenCL/vendors POCL_CACHE_DIR=$cache/arm64-kernels \
    GST_PLUGIN_SYSTEM_PATH=$libs/gstreamer-1.0 GST_REGISTRY_FORK=no
  CLV_TEST_QUICK=1 run_tests "$folder" --timeout-multiplier 10 --suite algorithms --suite elements

  use_plugin "$folder"
  # shellcheck disable=SC2086
  qemu-aarch64-static -cpu cortex-a72 -L "$root" -E LD_LIBRARY_PATH="$libs" \
    "$folder/gst/tools/gst-clv-check" $check_options
)

[ $# -gt 0 ] || set -- debian11 debian13 rusticl aarch64 camera
for port; do
  [[ $port =~ ^(debian11|debian13|rusticl|aarch64|camera)$ ]] ||
    die "unknown port $port; choose from debian11, debian13, rusticl, aarch64 and camera"
done
for port; do
  say "Port: $port"
  "$port"
done
