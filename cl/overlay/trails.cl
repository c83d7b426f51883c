/* SPDX-License-Identifier: MIT */
/* Track i of a list has record i: a Trail, and then room for a fixed number of
 * positions, newest first and untransformed. A hash table of record numbers
 * plus one finds it by id on the next frame. Which slot a track gets depends on
 * scheduling, but what a search finds does not. */
#include "cl/lk/track.h"

typedef struct
{
  uint2 id;
  uint age;
  int count;
} Trail;

INLINE __global Trail *
trail_at (__global const float2 *records, int length, int index)
{
  return (__global Trail *) (records + (size_t) index * (2 + length));
}

INLINE __global float2 *
trail_points (__global const Trail *trail)
{
  return (__global float2 *) (trail + 1);
}

INLINE bool
is_live (__global const ClvTrack *track)
{
  return track->status <= CLV_TRACK_TRACKED;
}

/* Multiples of the golden ratio: the top bits of close ids lie far apart. */
INLINE uint
scatter_id (uint2 id)
{
  return (id.x + id.y * 0x85ebca6bu) * 0x9e3779b9u;
}

/* The record of @id, or -1. @slots is a power of two, or 0 for no table. */
INLINE int
find_trail (uint2 id, __global const float2 *records, int length,
    __global const uint *table, uint slots)
{
  if (slots == 0)
    return -1;

  for (uint slot = mul_hi (scatter_id (id), slots);; slot++) {
    int index = (int) table[slot & (slots - 1)] - 1;

    if (index < 0 || all (trail_at (records, length, index)->id == id))
      return index;
  }
}

__kernel void
clear_words (__global uint *words, int count)
{
  int i = get_global_id (0);

  if (i < count)
    words[i] = 0;
}

__kernel void
extend_trails (__global const ClvListHeader *list, int room,
    __global const float2 *old_records, int old_length,
    __global const uint *old_table, uint old_slots, __global float2 *records,
    int length, __global uint *table, uint slots)
{
  uint i = get_global_id (0);
  __global const ClvTrack *track = RECORDS (const ClvTrack, list) + i;

  if (i >= min (list->count, (uint) room) || !is_live (track))
    return;

  __global Trail *trail = trail_at (records, length, i);
  __global float2 *points = trail_points (trail);
  int count = 0;

  points[count++] = track->position;
  if (track->status == CLV_TRACK_TRACKED && count < length)
    points[count++] = track->previous;

  int found =
      find_trail (track->id, old_records, old_length, old_table, old_slots);
  if (found >= 0 && track->status == CLV_TRACK_TRACKED) {
    __global const Trail *old = trail_at (old_records, old_length, found);
    /* Frames may have been repeated or dropped since the tracker. Skip the old
     * positions that the track itself has just given. */
    uint frames = track->age - old->age;

    for (int k = 2 - min (frames, 2u);
         frames < (uint) length && k < old->count && count < length; k++)
      points[count++] = trail_points (old)[k];
  }
  trail->id = track->id;
  trail->age = track->age;
  trail->count = count;

  uint slot = mul_hi (scatter_id (track->id), slots);
  while (atomic_cmpxchg (&table[slot & (slots - 1)], 0, i + 1) != 0)
    slot++;
}
