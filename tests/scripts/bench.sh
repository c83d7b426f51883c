# SPDX-License-Identifier: MIT
# shellcheck shell=bash source-path=SCRIPTDIR
. "$(dirname "$0")/benchmarks.sh"

case " $* " in
  *' --no-peers '* | *' --help '*) build_benchmarks --no-peers ;;
  *) build_benchmarks --peers ;;
esac
[[ " $* " == *' --footage'* || " $* " == *' --help '* ]] ||
  CLV_FOOTAGE=${CLV_FOOTAGE:-$(fetch_clip opencv-doc vtest.avi)}

# Without this, PoCL sometimes runs a short kernel on one core.
export CLV_FOOTAGE POCL_AFFINITY=${POCL_AFFINITY:-1}
exec "$programs/clv-bench" "$@"
