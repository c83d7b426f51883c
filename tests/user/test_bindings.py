# SPDX-License-Identifier: MIT
"""Results from Python, through the typelib alone."""

import gc
import json
import sys
import unittest

import numpy as np
from support import DX, DY, HEIGHT, WIDTH, ClipTest, Gst, GstClv, code_blocks


class Bindings(ClipTest):
    def pull_buffers(self):
        pipeline = Gst.parse_launch(
            "filesrc name=source ! decodebin ! clfast ! cllktracker ! cltvl1flow"
            " confidence=true ! clcameramotion ! appsink name=sink sync=false"
        )
        pipeline.get_by_name("source").props.location = str(self.folder / "in.mp4")
        pipeline.set_state(Gst.State.PLAYING)
        started = pipeline.get_state(Gst.CLOCK_TIME_NONE)[0]
        self.assertEqual(started, Gst.StateChangeReturn.SUCCESS)
        sink = pipeline.get_by_name("sink")
        buffers = [sink.emit("pull-sample").get_buffer() for _ in range(2)]
        pipeline.set_state(Gst.State.NULL)
        return buffers

    def test_lists_and_arrays_agree(self):
        buffer = self.pull_buffers()[1]
        results = [
            (
                getattr(GstClv, f"buffer_get_{name}")(buffer),
                getattr(GstClv, f"buffer_get_{name}_bytes")(buffer),
                np.dtype(json.loads(layout)),
            )
            for name, layout in [
                ("keypoints", GstClv.KEYPOINT_DTYPE),
                ("tracks", GstClv.TRACK_DTYPE),
            ]
        ]
        del buffer
        gc.collect()

        for records, data, dtype in results:
            array = np.frombuffer(data.get_data(), dtype)
            self.assertGreater(len(records), 50)
            for field in dtype.names:
                values = [getattr(record, field) for record in records]
                self.assertEqual(values, array[field].tolist())

    def test_flow(self):
        first, second = self.pull_buffers()
        self.assertIsNone(GstClv.buffer_get_flow_bytes(first)[0])

        data, width, height = GstClv.buffer_get_flow_bytes(second)
        flow = np.frombuffer(data.get_data(), np.float32).reshape(height, width, 2)
        self.assertEqual((width, height), (WIDTH, HEIGHT))
        np.testing.assert_allclose(np.median(flow, (0, 1)), (DX, DY), atol=0.05)

        _, dx, dy = GstClv.buffer_get_flow_meta(second).sample(100, 50)
        self.assertEqual([dx, dy], flow[50, 100].tolist())

    def test_flow_confidence(self):
        first, second = self.pull_buffers()
        self.assertIsNone(GstClv.buffer_get_flow_confidence_bytes(first)[0])

        data, width, height = GstClv.buffer_get_flow_confidence_bytes(second)
        confidence = np.frombuffer(data.get_data(), np.float32).reshape(height, width)
        self.assertEqual((width, height), (WIDTH, HEIGHT))
        self.assertGreater(np.median(confidence), 0.8)
        self.assertEqual(confidence.min(), 0)
        self.assertLessEqual(confidence.max(), 1)

    def test_metas_outlive_their_buffer(self):
        buffer = self.pull_buffers()[1]
        flow = GstClv.buffer_get_flow_meta(buffer)
        tracks = GstClv.buffer_get_tracks_meta(buffer)
        keypoints = GstClv.buffer_get_keypoints_meta(buffer)
        pts, count = buffer.pts, len(GstClv.buffer_get_keypoints(buffer))
        del buffer
        gc.collect()
        self.pull_buffers()

        np.testing.assert_allclose(flow.sample(100, 50)[1:], (DX, DY), atol=0.2)
        self.assertEqual(tuple(tracks.get_times()), (0, pts))
        self.assertEqual(keypoints.get_total(), count)

    def test_camera_motion(self):
        first, second = self.pull_buffers()
        motion = GstClv.buffer_get_camera_motion(second)
        inliers = GstClv.buffer_get_camera_inliers(second)
        self.assertEqual(motion.status, GstClv.CameraStatus.OK)
        np.testing.assert_allclose(
            motion.matrix, [1, 0, DX, 0, 1, DY, 0, 0, 1], atol=0.1
        )
        self.assertEqual(len(inliers), motion.inliers)
        self.assertLess(set(inliers), {t.id for t in GstClv.buffer_get_tracks(second)})
        for buffer in first, Gst.Buffer.new():
            motion = GstClv.buffer_get_camera_motion(buffer)
            self.assertEqual(motion.status, GstClv.CameraStatus.UNKNOWN)
            self.assertEqual(GstClv.buffer_get_camera_inliers(buffer), [])

    def test_buffer_without_results(self):
        self.assertEqual(GstClv.buffer_get_tracks(Gst.Buffer.new()), [])
        self.assertEqual(
            GstClv.buffer_get_keypoints_bytes(Gst.Buffer.new()).get_size(), 0
        )

    def test_point_to_source(self):
        pipeline = Gst.parse_launch(
            "videotestsrc ! video/x-raw,format=GRAY8,width=64,height=32"
            " ! clresize width=32 height=32 ! appsink name=sink"
        )
        pipeline.set_state(Gst.State.PAUSED)
        buffer = pipeline.get_by_name("sink").emit("pull-preroll").get_buffer()
        pipeline.set_state(Gst.State.NULL)

        self.assertEqual(GstClv.buffer_point_to_source(buffer, 0, 8), (0.5, 0.5))
        self.assertEqual(GstClv.buffer_point_to_source(Gst.Buffer.new(), 0, 8), (0, 8))

    def test_snippets_in_the_manual(self):
        for page in ["docs/api.md", "docs/clmotiondetect.md"]:
            script = "".join(code_blocks(page, "python"))
            self.assertTrue(self.run_program(sys.executable, "-c", script), page)


if __name__ == "__main__":
    unittest.main()
