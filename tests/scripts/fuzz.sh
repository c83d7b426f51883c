# SPDX-License-Identifier: MIT
# shellcheck shell=bash source-path=SCRIPTDIR
. "$(dirname "$0")/common.sh"

seconds=${1:-60}

# fuzz NAME SEEDS SOURCE...: builds tests/sanitizers/fuzz-NAME.c and runs it.
fuzz() {
  mkdir -p "corpus-$1"
  # shellcheck disable=SC2046
  clang -g -O1 -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all -I "$top" \
    -DCL_TARGET_OPENCL_VERSION=120 -DHAVE_YAML "$top/tests/sanitizers/fuzz-$1.c" "${@:3}" \
    $(pkg-config --cflags --libs glib-2.0 yaml-0.1) -o "fuzz-$1"
  "./fuzz-$1" -max_total_time="$seconds" -timeout=5 "corpus-$1" "$2"
}

need clang libclang-rt-dev libglib2.0-dev libyaml-dev ocl-icd-opencl-dev pkg-config
mkdir -p "$top/build-fuzz"
cd "$top/build-fuzz"
# Lets the sanitizers see what older versions of GLib keep in slices.
export G_SLICE=always-malloc
GST_CLV_CACHE_DIR=$PWD/cache fuzz cache corpus-cache "$top/cl/runtime/diskcache.c"
fuzz calibration "$top/tests/sanitizers/calibrations" \
  "$top"/gst/elements/warp/gstclv{calibration,document}.c \
  "$top"/cl/{warp/lens,frame/mapping,runtime/error}.c
