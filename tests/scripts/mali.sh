# SPDX-License-Identifier: MIT
# shellcheck shell=bash source-path=SCRIPTDIR
# Debian's arm64 Mesa (rusticl and Panfrost) runs under qemu on a DRM device
# that does nothing. Kernels become Mali machine code, but never run.
. "$(dirname "$0")/common.sh"
. "$(dirname "$0")/roots.sh"

root=$cache/mesa-arm64
libs=$root/usr/lib/aarch64-linux-gnu
work=$top/build-mali

# Runs a command on a posed Mali, and keeps the programs that it builds.
posed() {
  OPENCL_LAYERS=$top/build/tests/layer/libclvlayer.so CLV_LAYER=mali,dump=$work/programs \
    GST_CLV_CACHE_DIR='' GST_CLV_TUNING='' GST_CLV_VARIANT='' "$@"
}

collect_from_tests() {
  local program paths

  say "Collecting the programs that the algorithms build for a Mali"
  for program in "$top"/build/tests/algorithms/algorithm-*; do
    [[ -f $program && -x $program ]] || continue
    mapfile -t paths < <("$program" -l | sed -n 's|^/.*/mali$|-p\n&|p')
    [ ${#paths[@]} = 0 ] || posed env CLV_TEST_QUICK=1 "$program" "${paths[@]}" >/dev/null
  done
}

collect_from_jobs() {
  need oclgrind
  say "Counting the launches and instructions of each job"
  use_plugin "$top/build"
  posed /usr/bin/python3 "$top/tests/mali/jobs.py" "$work/programs" >"$work/jobs.json"
}

# on_mali GPU SHADER_CACHE [PROGRAM]
on_mali() {
  local -A ids=([G52]=7212 [G610]=a867)

  PAN_GPU_ID=${ids[$1]} MESA_SHADER_CACHE_DIR=$2 RUSTICL_ENABLE=panfrost \
    OCL_ICD_VENDORS=$root/etc/OpenCL/vendors/rusticl.icd \
    qemu-aarch64-static -cpu cortex-a72 -L "$root" \
    -E LD_PRELOAD="$libs/libpanfrost_noop_drm_shim.so" "$work/compile" "${@:3}"
}

# compile GPU. Mesa's built-in library is slow to translate, so it is cached; the
# kernels must not be, or they would print no statistics. A program is named by
# its hash, so its log is kept instead.
compile() {
  local program log

  [ -d "$root/builtins-$1" ] || on_mali "$1" "$root/builtins-$1" >/dev/null
  mkdir -p "$root/logs-$1"
  for program in "$work"/programs/*.cl; do
    log=$root/logs-$1/${program##*/}.log
    if ! grep -qsx FINISHED "$log"; then
      rm -rf "$work/shaders-$1"
      cp -r "$root/builtins-$1" "$work/shaders-$1"
      BIFROST_MESA_DEBUG=shaders,shaderdb on_mali "$1" "$work/shaders-$1" "$program" 2>&1 |
        grep -aE '^(PROGRAM|FAILED|FINISHED|KERNEL|impl __wrapped_)|MESA_SHADER_KERNEL shader: |error' \
          >"$log" || echo "FAILED: the compiler crashed on $program" >>"$log"
    fi
    cat "$log"
  done >"$work/$1.log"
}

compile_all() {
  need qemu-user-static gcc-aarch64-linux-gnu libc6-dev-arm64-cross
  # The backport, because it reports registers.
  unpack_arm64 "$root" 'trixie trixie-backports' -t trixie-backports \
    mesa-opencl-icd mesa-drm-shim opencl-c-headers
  ln -s "$root/usr/include/CL" "$work/include/CL"
  aarch64-linux-gnu-gcc -O1 -DCL_TARGET_OPENCL_VERSION=120 -I "$work/include" \
    "$top/tests/mali/compile.c" "$libs/libOpenCL.so.1" -Wl,--allow-shlib-undefined \
    -o "$work/compile"

  say "Compiling $(find "$work/programs" -name '*.cl' | wc -l) programs for the G52 and the G610"
  compile G52 &
  compile G610
  wait $!
}

check_strictly() {
  say "Taking them through a strict OpenCL C 1.2 front end"
  "$top/tests/mali/strict.py" "$work"/programs/*.cl
}

[[ ${1:-all} =~ ^(all|strict|estimate)$ ]] || die "usage: ./run mali [strict|estimate]"
need clang
build_for_tests
rm -rf "$work"
mkdir -p "$work"/{include,programs}
export PYTHONDONTWRITEBYTECODE=1

[ "${1:-}" = estimate ] || collect_from_tests
[ "${1:-}" = strict ] || collect_from_jobs
[ "${1:-}" = estimate ] || check_strictly
[ "${1:-}" != strict ] || exit 0

compile_all
"$top/tests/mali/estimate.py" "$work/jobs.json" "$work/G610.log" "$work/G52.log"
"$top/tests/mali/report.py" "$work/G610.log" "$work/G52.log"
