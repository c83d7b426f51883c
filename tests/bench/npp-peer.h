/* SPDX-License-Identifier: MIT */
/* What the NPP peers share. */
#pragma once

#include "peer.h"

#include <nppi.h>

#define PEER_EXPORT __attribute__ ((visibility ("default")))

/* Enqueues @job, from device memory to device memory. */
typedef NppStatus (*NppCall) (
    gconstpointer job, const Npp8u *in, Npp8u *out, NppStreamContext stream);

/* Uploads @image and keeps a copy of @job. NULL without a CUDA device. */
Peer *npp_peer_new (NppCall call, gconstpointer job, gsize job_size,
    const PeerImage *image, gsize output_size);
