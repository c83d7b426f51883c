# SPDX-License-Identifier: MIT
# shellcheck shell=bash source-path=SCRIPTDIR
. "$(dirname "$0")/common.sh"

need "${build_packages[@]}" "${test_packages[@]}"
need_device

options=(-Dtests=enabled -Dintrospection=disabled -Db_lundef=false -Doptimization=1)
export G_SLICE=always-malloc G_DEBUG=gc-friendly
export UBSAN_OPTIONS=halt_on_error=1:print_stacktrace=1
export LSAN_OPTIONS=suppressions=$top/tests/sanitizers/leaks.supp:print_suppressions=0
# LLVM's signal stack is not one that ASan can unmap.
export ASAN_OPTIONS=use_sigaltstack=0

case ${1:-address} in
  address | quick)
    build "$top/build-address" "${options[@]}" -Db_sanitize=address,undefined
    if [ "${1:-}" = quick ]; then
      run_tests "$top/build-address" --suite quick
    else
      run_tests "$top/build-address" --no-suite user "${@:2}"
    fi
    ;;
  thread)
    export TSAN_OPTIONS=halt_on_error=1:ignore_noninstrumented_modules=1
    build "$top/build-thread" "${options[@]}" -Db_sanitize=thread
    run_tests "$top/build-thread" --suite elements "${@:2}"
    ;;
  *) die "usage: ./run sanitize [address|quick|thread]" ;;
esac
