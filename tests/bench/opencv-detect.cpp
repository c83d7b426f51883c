// SPDX-License-Identifier: MIT
#include "detect.h"
#include "opencv.hpp"

#include <opencv2/imgproc.hpp>
#include <opencv2/video.hpp>

namespace {

// It leaves out the cleaning and the labelling that our time includes.
template <typename Image> struct Detect
{
  explicit Detect (const DetectJob &job)
  {
    for (int i = 0; i < DETECT_JOB_FRAMES; i++)
      to_mat (job.frames[i]).copyTo (frames[i]);
  }

  void run ()
  {
    cv::resize (frames[detect_job_frame (runs++)], small, cv::Size (), 0.25,
        0.25, cv::INTER_AREA);
    subtractor->apply (small, mask);
  }

  cv::Mat result ()
  {
    return to_host (mask);
  }

  cv::Ptr<cv::BackgroundSubtractor> subtractor =
      cv::createBackgroundSubtractorMOG2 ();
  Image frames[DETECT_JOB_FRAMES], small, mask;
  int runs = 0;
};

} // namespace

PEER_EXPORT Peer *
peer_detect (gconstpointer job, gboolean gpu)
{
  return make_peer<Detect, DetectJob> (job, gpu);
}
