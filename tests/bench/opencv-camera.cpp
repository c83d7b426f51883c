// SPDX-License-Identifier: MIT
#include "camera.h"
#include "opencv.hpp"

#include <opencv2/calib3d.hpp>

namespace {

class Homography {
public:
  explicit Homography (const CameraJob &job)
  {
    for (int t = 0; t < CAMERA_JOB_FRAMES; t++) {
      cv::Mat pairs (
          job.n_pairs[t], 2, CV_32FC2, const_cast<float *> (job.pairs[t]));

      from[t] = pairs.col (0).clone ();
      to[t] = pairs.col (1).clone ();
    }
  }

  void run ()
  {
    matrix = cv::findHomography (from[next], to[next], cv::RANSAC);
    next = (next + 1) % CAMERA_JOB_FRAMES;
  }

  cv::Mat result ()
  {
    return matrix;
  }

private:
  cv::Mat from[CAMERA_JOB_FRAMES], to[CAMERA_JOB_FRAMES], matrix;
  int next = 0;
};

} // namespace

// OpenCV has no OpenCL path for this.
PEER_EXPORT Peer *
peer_camera (gconstpointer job, gboolean gpu)
{
  if (gpu)
    return nullptr;
  return new OpenCvPeer<Homography> (
      *static_cast<const CameraJob *> (job), false);
}
