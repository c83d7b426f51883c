/* SPDX-License-Identifier: MIT */
#include "npp-peer.h"
#include "resize.h"

PEER_EXPORT Peer *peer_resize (gconstpointer job, gboolean gpu);

static NppStatus
resize (
    gconstpointer data, const Npp8u *in, Npp8u *out, NppStreamContext stream)
{
  static const int modes[] = { NPPI_INTER_NN, NPPI_INTER_LINEAR,
    NPPI_INTER_SUPER };
  const ResizeJob *job = data;
  const PeerImage *image = &job->image;

  return (image->channels == 1   ? nppiResize_8u_C1R_Ctx
          : image->channels == 3 ? nppiResize_8u_C3R_Ctx
                                 : nppiResize_8u_C4R_Ctx) (in, image->stride,
      (NppiSize){ image->width, image->height },
      (NppiRect){ 0, 0, image->width, image->height }, out,
      job->width * image->channels, (NppiSize){ job->width, job->height },
      (NppiRect){ 0, 0, job->width, job->height }, modes[job->method], stream);
}

Peer *
peer_resize (gconstpointer data, gboolean gpu)
{
  const ResizeJob *job = data;

  return npp_peer_new (resize, job, sizeof *job, &job->image,
      (gsize) job->width * job->height * job->image.channels);
}
