// SPDX-License-Identifier: MIT
#include "lk.h"
#include "opencv.hpp"

#include <opencv2/video/tracking.hpp>

namespace {

template <typename Image> class Lk {
public:
  explicit Lk (const LkJob &job) : fb_threshold (job.fb_threshold)
  {
    to_mat (job.first).copyTo (first);
    to_mat (job.second).copyTo (second);
    cv::Mat (1, job.n_points, CV_32FC2, const_cast<float *> (job.points))
        .copyTo (points);
    if (keeps_pyramids ())
      build (first, first_pyramid);
  }

  void run ()
  {
    if (keeps_pyramids ()) {
      build (second, second_pyramid);
      search (first_pyramid, second_pyramid);
    } else {
      search (first, second);
    }
  }

  cv::Mat result ()
  {
    cv::Mat_<cv::Point2f> from, to, returned;
    cv::Mat_<uchar> kept, kept_back;

    points.copyTo (from);
    moved.copyTo (to);
    found.copyTo (kept);
    if (fb_threshold > 0) {
      back.copyTo (returned);
      found_back.copyTo (kept_back);
    }

    cv::Mat_<cv::Vec3f> out (1, from.cols);
    for (int i = 0; i < from.cols; i++) {
      bool consistent = fb_threshold == 0 ||
          (kept_back (i) && cv::norm (returned (i) - from (i)) <= fb_threshold);

      out (i) = cv::Vec3f (to (i).x, to (i).y, kept (i) && consistent);
    }
    return out;
  }

private:
  // A tracker that searches both ways needs one new pyramid a frame. The
  // OpenCL path takes none, and builds its own in every call.
  bool keeps_pyramids () const
  {
    return fb_threshold > 0 && std::is_same<Image, cv::Mat>::value;
  }

  static void build (const Image &image, std::vector<cv::Mat> &pyramid)
  {
    cv::buildOpticalFlowPyramid (image, pyramid, cv::Size (21, 21), 3);
  }

  void search (cv::InputArray from, cv::InputArray to)
  {
    cv::calcOpticalFlowPyrLK (from, to, points, moved, found, errors);
    if (fb_threshold > 0)
      cv::calcOpticalFlowPyrLK (to, from, moved, back, found_back, errors);
  }

  float fb_threshold;
  std::vector<cv::Mat> first_pyramid, second_pyramid;
  Image first, second, points, moved, back, found, found_back, errors;
};

} // namespace

PEER_EXPORT Peer *
peer_lk (gconstpointer job, gboolean gpu)
{
  return make_peer<Lk, LkJob> (job, gpu);
}
