/* SPDX-License-Identifier: MIT */
#include "npp-peer.h"
#include "warp.h"

#include <cuda_runtime_api.h>

PEER_EXPORT Peer *peer_warp (gconstpointer job, gboolean gpu);

static NppStatus
warp (gconstpointer data, const Npp8u *in, Npp8u *out, NppStreamContext stream)
{
  const WarpJob *job = data;
  const PeerImage *image = &job->image;
  NppiSize size = { image->width, image->height };
  NppiRect all = { 0, 0, image->width, image->height };
  int stride = image->width * image->channels;
  int map_stride = image->width * (int) sizeof (float);

  if (job->kind == WARP_JOB_MATRIX)
    return (image->channels == 1   ? nppiWarpPerspective_8u_C1R_Ctx
            : image->channels == 3 ? nppiWarpPerspective_8u_C3R_Ctx
                                   : nppiWarpPerspective_8u_C4R_Ctx) (in, size,
        image->stride, all, out, stride, all, (const double (*)[3]) job->matrix,
        NPPI_INTER_LINEAR, stream);
  return (image->channels == 1   ? nppiRemap_8u_C1R_Ctx
          : image->channels == 3 ? nppiRemap_8u_C3R_Ctx
                                 : nppiRemap_8u_C4R_Ctx) (in, size,
      image->stride, all, job->map, map_stride,
      job->map + size.width * size.height, map_stride, out, stride, size,
      NPPI_INTER_LINEAR, stream);
}

Peer *
peer_warp (gconstpointer data, gboolean gpu)
{
  /* One case runs at a time, so each map replaces the last. */
  static void *map;
  WarpJob job = *(const WarpJob *) data;
  gsize pixels = (gsize) job.image.width * job.image.height;

  cudaFree (g_steal_pointer (&map));
  if (cudaMalloc (&map, 2 * pixels * sizeof (float)) != cudaSuccess ||
      cudaMemcpy (map, job.map, 2 * pixels * sizeof (float),
          cudaMemcpyHostToDevice) != cudaSuccess)
    return NULL;
  job.map = map;
  return npp_peer_new (
      warp, &job, sizeof job, &job.image, pixels * job.image.channels);
}
