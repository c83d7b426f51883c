// SPDX-License-Identifier: MIT
// What the OpenCV peers share.
#pragma once

#include "peer.h"

#include <opencv2/core.hpp>
#include <opencv2/core/ocl.hpp>

#define PEER_EXPORT extern "C" __attribute__ ((visibility ("default")))

inline cv::Mat
to_mat (const PeerImage &image)
{
  return cv::Mat (image.height, image.width, CV_8UC (image.channels),
      const_cast<guint8 *> (image.data), image.stride);
}

inline cv::Mat
to_host (cv::InputArray image)
{
  cv::Mat host;

  image.copyTo (host);
  return host;
}

// Adapts a Task, which is made from a job and has `void run ()` and
// `cv::Mat result ()`, to the C interface.
template <typename Task> class OpenCvPeer : public Peer {
public:
  template <typename Job>
  OpenCvPeer (const Job &job, bool gpu)
      : Peer{ do_run, do_result, do_free }, gpu (gpu), task (job)
  {
  }

private:
  static void do_run (Peer *peer)
  {
    auto *self = static_cast<OpenCvPeer *> (peer);

    cv::ocl::setUseOpenCL (self->gpu);
    self->task.run ();
    if (self->gpu)
      cv::ocl::finish ();
  }

  static gconstpointer do_result (Peer *peer, gsize *size)
  {
    auto *self = static_cast<OpenCvPeer *> (peer);

    self->packed = self->task.result ().clone ();
    *size = self->packed.total () * self->packed.elemSize ();
    return self->packed.data;
  }

  static void do_free (Peer *peer)
  {
    delete static_cast<OpenCvPeer *> (peer);
  }

  bool gpu;
  Task task;
  cv::Mat packed;
};

// Task<cv::Mat> runs OpenCV's native code, and Task<cv::UMat> its OpenCL path.
template <template <typename> class Task, typename Job>
Peer *
make_peer (gconstpointer job, bool gpu)
{
  const Job &typed = *static_cast<const Job *> (job);

  cv::ocl::setUseOpenCL (gpu);
  if (!gpu)
    return new OpenCvPeer<Task<cv::Mat>> (typed, false);
  if (!cv::ocl::useOpenCL ()) {
    g_printerr ("Leaving out OpenCV's OpenCL path: it found no device\n");
    return nullptr;
  }
  return new OpenCvPeer<Task<cv::UMat>> (typed, true);
}
