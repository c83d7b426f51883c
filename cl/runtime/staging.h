/* SPDX-License-Identifier: MIT */
#pragma once

#include "queue.h"

/* Host memory that a graphics card can read and write by DMA. */
typedef struct
{
  gpointer data;

  /*< private >*/
  cl_command_queue queue;
  cl_mem mem;
} ClvStaging;

/* @queue must outlive it, and carry all its transfers. Only its handle and its
 * device are used, so several threads may share it. */
ClvStaging *clv_staging_new (const ClvQueue *queue, gsize size, GError **error);
/* Does not block. Transfers already enqueued still run. */
void clv_staging_free (ClvStaging *staging);
