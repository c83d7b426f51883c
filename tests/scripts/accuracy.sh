# SPDX-License-Identifier: MIT
# shellcheck shell=bash source-path=SCRIPTDIR
. "$(dirname "$0")/benchmarks.sh"

if [ "${2:-}" = motion ]; then
  need python3-opencv
  build_benchmarks --no-peers
  exec /usr/bin/python3 "$top/tests/bench/masks.py" "$1" "${@:3}"
fi
if [ "${2:-}" = boxes ]; then
  clips=$1
  [ ! -d "$1/boxes" ] || clips=$1/boxes
  compgen -G "$clips/*/boxes.txt" >/dev/null || die "$clips has no folders with video.mp4 and boxes.txt"
  need python3-gi python3-numpy gir1.2-gstreamer-1.0
  build_benchmarks --no-peers
  exec /usr/bin/python3 "$top/tests/bench/boxes.py" "$clips"/*/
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
  die "usage: ./run accuracy DIR [flow [--quick]|tracks], where DIR has folders with frame10.png, frame11.png and flow10.flo, or with previous.png, current.png and flow.png"
build_benchmarks --peers
exec "$programs/clv-accuracy" "$@"
