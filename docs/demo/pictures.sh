# SPDX-License-Identifier: MIT
# shellcheck shell=bash source-path=SCRIPTDIR
# Cuts the README's pictures out of the demo's video: bash docs/demo/pictures.sh
. "$(dirname "$0")/../../tests/scripts/common.sh"

# cut_out NAME FRAME FILTER
cut_out() {
  ffmpeg -v error -y -i "$top/demo-output/demo.webm" -vf "$3,select=eq(n\,$2),scale=720:-1" \
    -frames:v 1 -q:v 4 -bitexact "$top/docs/images/$1.jpg"
}

"$top/run" demo >/dev/null
# Shake shows in a still picture as the blur of a long exposure.
cut_out steady 150 crop=960:360:0:0,tmix=6
cut_out motion 27 crop=960:360:0:360
