# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Release 1.0 made tracks.jsonl and flow.flo from frames.gray with this line.
gst-launch-1.0 -q filesrc location=frames.gray \
  ! rawvideoparse format=gray8 width=64 height=48 \
  ! clfast max-keypoints=8 ! cllktracker method=classic window-size=15 ! cltvl1flow preset=classic \
  ! clresize width=40 ! tee name=t \
  t. ! queue ! clkeypointenc ! filesink location=tracks.jsonl \
  t. ! queue ! clflowenc ! multifilesink location=flow.flo
