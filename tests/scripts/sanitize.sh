# SPDX-License-Identifier: MIT
# shellcheck shell=bash source-path=SCRIPTDIR
. "$(dirname "$0")/common.sh"

need "${build_packages[@]}" "${test_packages[@]}"
need_device

options=(-Dtests=enabled -Dintrospection=disabled -Db_lundef=false -Doptimization=1)
export G_SLICE=always-malloc G_DEBUG=gc-friendly
export UBSAN_OPTIONS=halt_on_error=1:print_stacktrace=1
export LSAN_OPTIONS=suppressions=$top/tests/sanitizers/leaks.supp:print_suppressions=0
# LLVM's signal stack is not one that ASan can unmap. GCC 12's runtime guesses
# the size of a plugin's thread-local storage, and crashes when it is wrong.
export ASAN_OPTIONS=use_sigaltstack=0:intercept_tls_get_addr=0

# build_with FOLDER SANITIZERS. GStreamer's scanner cannot load such a plugin,
# so a test program makes the registry itself.
build_with() {
  configure "$1" "${options[@]}" -Db_sanitize="$2"
  # meson test builds whichever other programs it is to run.
  ninja -C "$1" gst/elements/libgstclvision.so tests/elements/element-geometry >&2
  rm -rf "$1/tests/registry.bin" "$1/stock"

  # Just the plugins that the tests use: with all, GLib outgrows its first table
  # of quarks, which it then leaks on purpose.
  mkdir "$1/stock"
  ln -s "$(pkg-config --variable=pluginsdir gstreamer-1.0)"/libgst{coreelements,app,jpeg,video*}.so "$1/stock"
  export GST_PLUGIN_SYSTEM_PATH=$1/stock
  GST_PLUGIN_PATH=$1/gst/elements GST_REGISTRY=$1/tests/registry.bin GST_REGISTRY_FORK=no \
    ASAN_OPTIONS=detect_leaks=0 TSAN_OPTIONS=report_bugs=0 \
    "$1/tests/elements/element-geometry" >/dev/null
}

export TSAN_OPTIONS=suppressions=$top/tests/sanitizers/races.supp

case ${1:-address} in
  address)
    build_with "$top/build-address" address,undefined
    run_tests "$top/build-address" --no-suite user "${@:2}"
    ;;
  thread)
    build_with "$top/build-thread" thread
    run_tests "$top/build-thread" --suite elements "${@:2}"
    ;;
  quick)
    build_with "$top/build-address" address,undefined
    run_tests "$top/build-address" --suite quick
    build_with "$top/build-thread" thread
    run_tests "$top/build-thread" --suite threads
    ;;
  *) die "usage: ./run sanitize [address|thread|quick]" ;;
esac
