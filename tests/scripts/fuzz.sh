# SPDX-License-Identifier: MIT
# shellcheck shell=bash source-path=SCRIPTDIR
. "$(dirname "$0")/common.sh"

need clang libclang-rt-dev libglib2.0-dev pkg-config
mkdir -p "$top/build-fuzz/corpus"
cd "$top/build-fuzz"
# shellcheck disable=SC2046
clang -g -O1 -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all -I "$top" \
  "$top/tests/sanitizers/fuzz-cache.c" "$top/cl/runtime/diskcache.c" \
  $(pkg-config --cflags --libs glib-2.0) -o fuzz-cache
GST_CLV_CACHE_DIR=$PWD/cache ./fuzz-cache -max_total_time="${1:-60}" corpus
