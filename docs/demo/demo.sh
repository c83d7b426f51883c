# SPDX-License-Identifier: MIT
# shellcheck shell=bash source-path=SCRIPTDIR
. "$(dirname "$0")/../../tests/scripts/common.sh"

[ $# -le 1 ] || die "usage: ./run demo [VIDEO]"
[ $# = 0 ] || { [ -f "$1" ] && [ -r "$1" ]; } || die "cannot read the video $1"

need "${build_packages[@]}" "${media_packages[@]}" gstreamer1.0-libav
need_device
video=${1:-$(fetch_clip python3-imageio cockatoo.mp4)}
build "$top/build-demo" -Dintrospection=disabled
use_plugin "$top/build-demo"

# A descriptor keeps the file's name out of the launch line.
exec 3<"$video"
mkdir -p "$top/demo-output"
cd "$top/demo-output"
rm -f flow-*.flo

say "Running on $video. The first start compiles the kernels, which can take a minute."
gst-launch-1.0 -q filesrc location=/dev/fd/3 ! decodebin ! videoconvert \
  ! clresize width=960 ! clbilateral ! clfast threshold=10 ! cllktracker ! cltvl1flow \
  ! tee name=t \
  t. ! queue ! cloverlay keypoints=false flow-range=40 trail-length=12 ! videoconvert \
  ! progressreport name=progress update-freq=2 \
  ! vp8enc deadline=1 cpu-used=8 target-bitrate=6000000 ! webmmux \
  ! filesink location=overlay.webm \
  t. ! queue ! clkeypointenc ! filesink location=tracks.jsonl \
  t. ! queue ! clflowenc ! multifilesink location=flow-%05d.flo max-files=10

cat <<END

Done: $(wc -l <tracks.jsonl) frames. In $PWD:
  overlay.webm   the video with its tracks and flow drawn in; play it in a browser
  tracks.jsonl   the keypoints and tracks, a line for each frame
  flow-*.flo     the last ten flow fields

To use the elements in your own gst-launch-1.0 lines:
  export GST_PLUGIN_PATH=$(printf %q "$GST_PLUGIN_PATH")
END
