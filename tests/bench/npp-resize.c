/* SPDX-License-Identifier: MIT */
#include "resize.h"

#include <cuda_runtime_api.h>
#include <nppi.h>

typedef struct
{
  Peer peer;
  ResizeJob job;
  NppStreamContext stream;
  void *in, *out;
  gpointer host;
} NppResize;

__attribute__ ((visibility ("default"))) Peer *peer_resize (
    gconstpointer job, gboolean gpu);

static gsize
output_size (const ResizeJob *job)
{
  return (gsize) job->width * job->height * job->image.channels;
}

static void
run (Peer *peer)
{
  static const int modes[] = { NPPI_INTER_NN, NPPI_INTER_LINEAR,
    NPPI_INTER_SUPER };
  NppResize *self = (NppResize *) peer;
  const ResizeJob *job = &self->job;
  const PeerImage *image = &job->image;
  NppStatus status =
      (image->channels == 1 ? nppiResize_8u_C1R_Ctx : nppiResize_8u_C4R_Ctx) (
          self->in, image->stride, (NppiSize){ image->width, image->height },
          (NppiRect){ 0, 0, image->width, image->height }, self->out,
          job->width * image->channels, (NppiSize){ job->width, job->height },
          (NppiRect){ 0, 0, job->width, job->height }, modes[job->method],
          self->stream);

  if (status < NPP_SUCCESS || cudaDeviceSynchronize () != cudaSuccess)
    g_error ("NPP failed to resize, with status %d", status);
}

static gconstpointer
result (Peer *peer, gsize *size)
{
  NppResize *self = (NppResize *) peer;

  *size = output_size (&self->job);
  cudaMemcpy (self->host, self->out, *size, cudaMemcpyDeviceToHost);
  return self->host;
}

static void
destroy (Peer *peer)
{
  NppResize *self = (NppResize *) peer;

  cudaFree (self->in);
  cudaFree (self->out);
  g_free (self->host);
  g_free (self);
}

/* The default stream of the first device. */
static NppStreamContext
default_stream (void)
{
  struct cudaDeviceProp device = { 0 };

  cudaGetDeviceProperties (&device, 0);
  return (NppStreamContext){
    .nMultiProcessorCount = device.multiProcessorCount,
    .nMaxThreadsPerMultiProcessor = device.maxThreadsPerMultiProcessor,
    .nMaxThreadsPerBlock = device.maxThreadsPerBlock,
    .nSharedMemPerBlock = device.sharedMemPerBlock,
    .nCudaDevAttrComputeCapabilityMajor = device.major,
    .nCudaDevAttrComputeCapabilityMinor = device.minor,
  };
}

Peer *
peer_resize (gconstpointer job, gboolean gpu)
{
  const ResizeJob *resize = job;
  const PeerImage *image = &resize->image;
  gsize size = (gsize) image->stride * image->height;

  if (image->channels != 1 && image->channels != 4)
    return NULL;

  NppResize *self = g_new (NppResize, 1);
  *self = (NppResize){ { run, result, destroy }, *resize, default_stream (),
    .host = g_malloc (output_size (resize)) };
  if (cudaMalloc (&self->in, size) != cudaSuccess ||
      cudaMalloc (&self->out, output_size (resize)) != cudaSuccess ||
      cudaMemcpy (self->in, image->data, size, cudaMemcpyHostToDevice) !=
          cudaSuccess) {
    destroy (&self->peer);
    return NULL;
  }
  return &self->peer;
}
