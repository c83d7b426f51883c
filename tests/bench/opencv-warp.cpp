// SPDX-License-Identifier: MIT
#include "opencv.hpp"
#include "warp.h"

#include <opencv2/calib3d.hpp>
#include <opencv2/imgproc.hpp>

namespace {

// A lens has its maps ready, in the fixed-point form that remap is fastest
// with.
template <typename Image> struct Warp
{
  explicit Warp (const WarpJob &job) : kind (job.kind), matrix (job.matrix)
  {
    cv::Size size (job.image.width, job.image.height);
    cv::Matx33d identity = cv::Matx33d::eye ();
    cv::Mat whole, fractions;

    if (kind == WARP_JOB_PINHOLE)
      cv::initUndistortRectifyMap (matrix,
          cv::Vec<double, 5> (job.coefficients), identity, matrix, size,
          CV_16SC2, whole, fractions);
    if (kind == WARP_JOB_FISHEYE)
      cv::fisheye::initUndistortRectifyMap (matrix,
          cv::Vec4d (job.coefficients), identity, matrix, size, CV_16SC2, whole,
          fractions);
    whole.copyTo (maps[0]);
    fractions.copyTo (maps[1]);
    to_mat (job.image).copyTo (in);
  }

  void run ()
  {
    if (kind == WARP_JOB_MATRIX)
      cv::warpPerspective (in, out, matrix, in.size ());
    else
      cv::remap (in, out, maps[0], maps[1], cv::INTER_LINEAR);
  }

  cv::Mat result ()
  {
    return to_host (out);
  }

  WarpJobKind kind;
  cv::Matx33d matrix;
  Image in, out, maps[2];
};

} // namespace

PEER_EXPORT Peer *
peer_warp (gconstpointer job, gboolean gpu)
{
  return make_peer<Warp, WarpJob> (job, gpu);
}
