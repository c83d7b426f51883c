# SPDX-License-Identifier: MIT
# shellcheck shell=bash source-path=SCRIPTDIR
. "$(dirname "$0")/common.sh"

need oclgrind
build_for_tests

# Oclgrind exits with 0 whatever it finds, so its log is what counts.
check() {
  local log=$1.oclgrind output

  if output=$(oclgrind --data-races --check-api --num-threads 1 --log "$log" "$1" 2>&1) &&
    [ ! -s "$log" ]; then
    echo "clean: ${1##*/}"
  else
    echo "FAILED: ${1##*/}"
    tail -n 10 <<<"$output"
    head -n 40 "$log"
    return 1
  fi
}

export -f check
export CLV_TEST_QUICK=1 GST_CLV_CACHE_DIR=
# shellcheck disable=SC2016
find "$top/build/tests/algorithms" -maxdepth 1 -type f -name 'algorithm-*' -executable -print0 |
  xargs -0 -n 1 -P "$(nproc)" bash -c 'check "$1"' -
