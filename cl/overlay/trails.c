/* SPDX-License-Identifier: MIT */
#include "trails.h"

/* sizeof (Trail) in trails.cl. */
#define TRAIL_HEADER_SIZE 16

/* Arrays only grow, as lists may change size on every frame. */
static void
reserve (ClvQueue *queue, ClvArray *array, gsize size)
{
  if (array->size < size)
    clv_array_ensure (queue, array, size);
}

static int
count_slots (const ClvTrailSet *set)
{
  return (int) (set->table.size / sizeof (cl_uint));
}

void
clv_trails_extend (ClvTrails *trails, ClvQueue *queue, ClvKernel *clear,
    ClvKernel *extend, const ClvArray *tracks, int length)
{
  ClvTrailSet *current = &trails->current, *previous = &trails->previous;
  ClvTrailSet oldest = *previous;
  int room = clv_list_room (tracks->size, sizeof (ClvTrack));
  gsize capacity = (gsize) 1 << g_bit_storage (room);

  *previous = *current;
  *current = oldest;
  current->length = length;
  reserve (queue, &current->records,
      capacity * (TRAIL_HEADER_SIZE + length * sizeof (cl_float2)));
  /* A table that is at most half full keeps the searches short. */
  reserve (queue, &current->table, 2 * capacity * sizeof (cl_uint));

  clv_launch (clear, count_slots (current), 1, CLV_ARRAY (&current->table),
      CLV_INT (count_slots (current)));
  clv_launch (extend, room, 1, CLV_ARRAY (tracks), CLV_INT (room),
      CLV_ARRAY (&previous->records), CLV_INT (previous->length),
      CLV_ARRAY (&previous->table),
      CLV_INT (trails->known ? count_slots (previous) : 0),
      CLV_ARRAY (&current->records), CLV_INT (length),
      CLV_ARRAY (&current->table), CLV_INT (count_slots (current)));
  trails->known = TRUE;
}

void
clv_trails_clear (ClvTrails *trails, ClvQueue *queue)
{
  clv_array_clear (queue, &trails->current.records);
  clv_array_clear (queue, &trails->current.table);
  clv_array_clear (queue, &trails->previous.records);
  clv_array_clear (queue, &trails->previous.table);
  trails->known = FALSE;
}
