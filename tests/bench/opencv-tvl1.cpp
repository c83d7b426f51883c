// SPDX-License-Identifier: MIT
#include "opencv.hpp"
#include "tvl1.h"

#include <opencv2/optflow.hpp>

namespace {

cv::Ptr<cv::DenseOpticalFlow>
create (FlowPeerMethod method)
{
  if (method == FLOW_PEER_DIS_ULTRAFAST)
    return cv::DISOpticalFlow::create (cv::DISOpticalFlow::PRESET_ULTRAFAST);
  if (method == FLOW_PEER_DIS_FAST)
    return cv::DISOpticalFlow::create (cv::DISOpticalFlow::PRESET_FAST);
  if (method == FLOW_PEER_DIS_MEDIUM)
    return cv::DISOpticalFlow::create (cv::DISOpticalFlow::PRESET_MEDIUM);
  if (method == FLOW_PEER_DEEP_FLOW)
    return cv::optflow::createOptFlow_DeepFlow ();

  auto tvl1 = cv::optflow::DualTVL1OpticalFlow::create ();

  if (method == FLOW_PEER_CLASSIC) {
    // It stops by itself at a side of 16, a level or so before `classic` does.
    tvl1->setScalesNumber (16);
    tvl1->setScaleStep (0.5);
    tvl1->setWarpingsNumber (5);
    tvl1->setOuterIterations (1);
    tvl1->setInnerIterations (30);
    tvl1->setEpsilon (0);
    tvl1->setMedianFiltering (1);
  }
  return tvl1;
}

template <typename Image> class Flow {
public:
  explicit Flow (const FlowJob &job)
      : method (create (job.method)),
        starts_from_output (
            method.dynamicCast<cv::DISOpticalFlow> () != nullptr)
  {
    to_mat (job.first).copyTo (first);
    to_mat (job.second).copyTo (second);
  }

  void run ()
  {
    // DIS would start from a field that it is handed.
    if (starts_from_output)
      flow.release ();
    method->calc (first, second, flow);
  }

  cv::Mat result ()
  {
    return to_host (flow);
  }

private:
  cv::Ptr<cv::DenseOpticalFlow> method;
  bool starts_from_output;
  Image first, second, flow;
};

} // namespace

PEER_EXPORT Peer *
peer_flow (gconstpointer job, gboolean gpu)
{
  if (!gpu && static_cast<const FlowJob *> (job)->gpu_only)
    return nullptr;
  return make_peer<Flow, FlowJob> (job, gpu);
}
