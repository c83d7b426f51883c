/* SPDX-License-Identifier: MIT */
/* NPP's filter is not quite ours: its taps fill a square, and it repeats the
 * edge. */
#include "bilateral.h"
#include "npp-peer.h"

PEER_EXPORT Peer *peer_bilateral (gconstpointer job, gboolean gpu);

static NppStatus
filter (
    gconstpointer data, const Npp8u *in, Npp8u *out, NppStreamContext stream)
{
  const BilateralJob *job = data;
  const PeerImage *image = &job->image;
  NppiSize size = { image->width, image->height };

  return (image->channels == 1 ? nppiFilterBilateralGaussBorder_8u_C1R_Ctx
                               : nppiFilterBilateralGaussBorder_8u_C3R_Ctx) (in,
      image->stride, size, (NppiPoint){ 0, 0 }, out,
      image->width * image->channels, size, job->diameter / 2, 1,
      job->sigma_color * job->sigma_color, job->sigma_space * job->sigma_space,
      NPP_BORDER_REPLICATE, stream);
}

Peer *
peer_bilateral (gconstpointer job, gboolean gpu)
{
  const PeerImage *image = &((const BilateralJob *) job)->image;

  return npp_peer_new (filter, job, sizeof (BilateralJob), image,
      (gsize) image->width * image->height * image->channels);
}
