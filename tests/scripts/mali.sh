# SPDX-License-Identifier: MIT
# shellcheck shell=bash source-path=SCRIPTDIR
# Debian's arm64 Mesa (rusticl and Panfrost) runs under qemu on a DRM device
# that does nothing. Kernels become Mali machine code, but never run.
. "$(dirname "$0")/common.sh"
. "$(dirname "$0")/roots.sh"

root=$cache/mesa-arm64
libs=$root/usr/lib/aarch64-linux-gnu
work=$top/build-mali

need qemu-user-static gcc-aarch64-linux-gnu libc6-dev-arm64-cross
build_for_tests
# The backport, because it reports registers.
unpack_arm64 "$root" 'trixie trixie-backports' -t trixie-backports \
  mesa-opencl-icd mesa-drm-shim opencl-c-headers

rm -rf "$work"
mkdir -p "$work"/{include,programs}
ln -s "$root/usr/include/CL" "$work/include/CL"
aarch64-linux-gnu-gcc -O1 -DCL_TARGET_OPENCL_VERSION=120 -I "$work/include" \
  "$top/tests/mali/compile.c" "$libs/libOpenCL.so.1" -Wl,--allow-shlib-undefined \
  -o "$work/compile"

say "Collecting the programs that the algorithms build for a Mali"
for program in "$top"/build/tests/algorithms/algorithm-*; do
  [[ -f $program && -x $program ]] || continue
  mapfile -t paths < <("$program" -l | sed -n 's|^/.*/mali$|-p\n&|p')
  [ ${#paths[@]} = 0 ] ||
    OPENCL_LAYERS=$top/build/tests/layer/libclvlayer.so CLV_LAYER=mali,dump=$work/programs \
      GST_CLV_CACHE_DIR='' "$program" "${paths[@]}" >/dev/null
done

# on_mali ID SHADER_CACHE [PROGRAM...]
on_mali() {
  PAN_GPU_ID=$1 MESA_SHADER_CACHE_DIR=$2 RUSTICL_ENABLE=panfrost \
    OCL_ICD_VENDORS=$root/etc/OpenCL/vendors/rusticl.icd \
    qemu-aarch64-static -cpu cortex-a72 -L "$root" \
    -E LD_PRELOAD="$libs/libpanfrost_noop_drm_shim.so" "$work/compile" "${@:3}"
}

# compile NAME ID. Mesa's built-in library is slow to translate, so it is
# cached; the kernels must not be, or they would print no statistics.
compile() {
  [ -d "$root/builtins-$1" ] || on_mali "$2" "$root/builtins-$1"
  cp -r "$root/builtins-$1" "$work/shaders-$1"
  BIFROST_MESA_DEBUG=shaders,shaderdb on_mali "$2" "$work/shaders-$1" "$work"/programs/*.cl 2>&1 |
    grep -aE '^(PROGRAM|FAILED|FINISHED|KERNEL|impl __wrapped_)|MESA_SHADER_KERNEL shader: |error' >"$work/$1.log"
}

say "Compiling $(find "$work/programs" -name '*.cl' | wc -l) programs for the G52 and the G610"
compile G52 7212 &
compile G610 a867 || true
wait $! || true
"$top/tests/mali/report.py" "$work/G52.log" "$work/G610.log"
