# SPDX-License-Identifier: MIT
# shellcheck shell=bash source-path=SCRIPTDIR
. "$(dirname "$0")/common.sh"

build_for_tests
run_tests "$top/build" "$@"
