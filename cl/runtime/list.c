/* SPDX-License-Identifier: MIT */
#include "list.h"

#include "results.h"

/* Below this, asking for the count costs about what it could save. */
#define LARGE_LIST (1 << 20)
/* A map goes through pinned memory, which is this much faster than a copy. */
#define MAP_ADVANTAGE 5

GBytes *
clv_list_copy_sparse (ClvBuffer *buffer, gsize record_size, GError **error)
{
  ClvListHeader header;

  if (buffer->device->is_cpu || buffer->size < LARGE_LIST ||
      !clv_buffer_read (buffer, &header, sizeof header, error))
    return NULL;

  gsize size = clv_list_size (header.count, record_size);
  if (size > buffer->size / MAP_ADVANTAGE)
    return NULL;

  g_autofree gpointer copy = g_malloc (size);
  if (!clv_buffer_read (buffer, copy, size, error))
    return NULL;
  return g_bytes_new_take (g_steal_pointer (&copy), size);
}
