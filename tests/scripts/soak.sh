# SPDX-License-Identifier: MIT
# shellcheck shell=bash source-path=SCRIPTDIR
. "$(dirname "$0")/common.sh"

[[ ${1:-600} =~ ^[0-9]+$ ]] || die "usage: ./run soak [SECONDS]"
build_for_tests
use_plugin "$top/build"
export CLV_SOAK_SECONDS=${1:-600} CLV_TEST_SEED=${CLV_TEST_SEED:-$RANDOM} CK_DEFAULT_TIMEOUT=0

"$top/build/tests/elements/element-random"
"$top/build/tests/elements/element-repeats"
OPENCL_LAYERS=$top/build/tests/layer/libclvlayer.so "$top/build/tests/drivers/driver-endurance"
