// SPDX-License-Identifier: MIT
#include "boxes.h"
#include "opencv.hpp"

#include <opencv2/tracking.hpp>
#include <opencv2/tracking/tracking_legacy.hpp>

namespace {

class MedianFlow {
public:
  explicit MedianFlow (const BoxesJob &job) : job (job)
  {
  }

  void run ()
  {
    for (const int *start : job.boxes) {
      auto tracker = cv::legacy::TrackerMedianFlow::create ();
      cv::Rect2d box (start[0], start[1], start[2], start[3]);

      tracker->init (frame (0), box);
      for (int t = 1; t < BOXES_JOB_FRAMES; t++)
        tracker->update (frame (t), box);
    }
  }

  cv::Mat result ()
  {
    return cv::Mat ();
  }

private:
  cv::Mat frame (int t)
  {
    const PeerImage &image = job.frames[t];

    return cv::Mat (image.height, image.width, CV_8UC1,
        const_cast<guint8 *> (image.data), image.stride);
  }

  BoxesJob job;
};

} // namespace

// OpenCV has no OpenCL path for this.
PEER_EXPORT Peer *
peer_boxes (gconstpointer job, gboolean gpu)
{
  if (gpu)
    return nullptr;
  return new OpenCvPeer<MedianFlow> (
      *static_cast<const BoxesJob *> (job), false);
}
