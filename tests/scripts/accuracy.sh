# SPDX-License-Identifier: MIT
# shellcheck shell=bash source-path=SCRIPTDIR
. "$(dirname "$0")/benchmarks.sh"

if [ "${2:-}" = motion ]; then
  need python3-opencv
  build_benchmarks --no-peers
  exec /usr/bin/python3 "$top/tests/bench/masks.py" "$1" "${@:3}"
fi
if [ "${2:-}" = shake ]; then
  clips=$1
  [ ! -d "$1/shaky" ] || clips=$1/shaky
  compgen -G "$clips/*.mp4" >/dev/null || die "$clips has no .mp4 files"
  need ffmpeg python3-opencv
  build_benchmarks --no-peers
  exec /usr/bin/python3 "$top/tests/bench/shake.py" "$clips"/*.mp4
fi
[ -d "${1:-}" ] ||
  die "usage: ./run accuracy DIR [flow|tracks], where DIR has folders with frame10.png, frame11.png and flow10.flo, or with previous.png, current.png and flow.png"
build_benchmarks --peers
exec "$programs/clv-accuracy" "$@"
