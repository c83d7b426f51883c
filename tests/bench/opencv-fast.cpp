// SPDX-License-Identifier: MIT
#include "fast.h"
#include "opencv.hpp"

#include <opencv2/features2d.hpp>

#include <algorithm>
#include <tuple>

namespace {

template <typename Image> class Fast {
public:
  explicit Fast (const FastJob &job) : threshold (job.threshold)
  {
    to_mat (job.image).copyTo (image);
  }

  void run ()
  {
    cv::FAST (image, corners, threshold, true);
  }

  // Sorting is left out of OpenCV's time.
  cv::Mat result ()
  {
    cv::Mat_<cv::Vec4i> list;

    std::sort (corners.begin (), corners.end (), [] (auto &a, auto &b) {
      return std::tie (b.response, a.pt.y, a.pt.x) <
          std::tie (a.response, b.pt.y, b.pt.x);
    });
    for (const cv::KeyPoint &corner : corners) {
      Cv32suf x, y;

      x.f = corner.pt.x;
      y.f = corner.pt.y;
      list.push_back (cv::Vec4i (x.i, y.i, cvRound (corner.response), 0));
    }
    return std::move (list);
  }

private:
  int threshold;
  Image image;
  std::vector<cv::KeyPoint> corners;
};

} // namespace

PEER_EXPORT Peer *
peer_fast (gconstpointer job, gboolean gpu)
{
  return make_peer<Fast, FastJob> (job, gpu);
}
