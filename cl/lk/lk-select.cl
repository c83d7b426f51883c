/* SPDX-License-Identifier: MIT */
/* Decides which tracks go on and which start, and writes the lists.
 *
 * The result is that of taking the candidates one by one, oldest or strongest
 * first. One work-group takes as many at a time as it has items, which on a CPU
 * is one. Loops with barriers in them are do-while loops: PoCL copies all that
 * follows a loop that may be skipped, and would compile for a minute. */
#include "cl/fast/keypoint.h"
#include "cl/frame/scaling.h"
#include "cl/lk/track.h"

/* Finds the live tracks of the output near a point: a hash table of square
 * cells, so its size follows the tracks and not the frame. The order within a
 * chain depends on scheduling, and no result depends on that. */
typedef struct
{
  __global int *heads, *links;
  __global const ClvTrack *tracks;
  int buckets;
  float distance, cells_per_pixel;
} Grid;

typedef struct
{
  /* Each work-item's vote in a tally, first as a byte and then as a bit. */
  uint4 ballots[(MAX_GROUP + 15) / 16];
  uint votes[(MAX_GROUP + 31) / 32];
  float2 positions[MAX_GROUP];
  uchar verdicts[MAX_GROUP];
} Shared;

enum
{
  UNDECIDED,
  ACCEPTED,
  REJECTED,
};

/* How many work-items said yes: before this one, and in all. */
typedef struct
{
  int before, total;
} Tally;

#define ITEM ((int) get_local_id (0))

INLINE bool
too_close (float2 a, float2 b, float distance)
{
  return squared_length (a - b) < distance * distance;
}

#ifdef VARIANT_CPU

#define GROUP_SIZE 1

INLINE void
synchronize (void)
{
}

INLINE int
exchange (__global int *p, int value)
{
  int old = *p;

  *p = value;
  return old;
}

INLINE Tally
tally (__local Shared *shared, bool yes)
{
  return (Tally){ 0, yes };
}

INLINE bool
spread_group (
    __local Shared *shared, bool wanted, float2 position, float distance)
{
  return wanted;
}

#else

#ifdef VARIANT_GPU
#define GROUP_SIZE MAX_GROUP
#else
#define GROUP_SIZE ((int) get_local_size (0))
#endif
#define exchange atomic_xchg

#define NEIGHBOUR_RUN 8

/* The votes of sixteen work-items, one bit each. */
typedef ushort __attribute__ ((may_alias)) Votes;

INLINE void
synchronize (void)
{
  barrier (CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
}

INLINE Tally
tally (__local Shared *shared, bool yes)
{
  uint bit = 1u << ITEM % 32;
  int before = 0, total = 0;

  ((__local uchar *) shared->ballots)[ITEM] = yes;
  barrier (CLK_LOCAL_MEM_FENCE);
  if (ITEM < MAX_GROUP / 16) {
    uint4 ballots = 16 * ITEM < GROUP_SIZE ? shared->ballots[ITEM] : 0;
    uint4 nibbles = ballots * 0x01020408u >> 24;

    ((__local Votes *) shared->votes)[ITEM] =
        nibbles.x | nibbles.y << 4 | nibbles.z << 8 | nibbles.w << 12;
  }
  barrier (CLK_LOCAL_MEM_FENCE);

  /* Unrolled, this would spill on a Mali. */
  for (int i = 0; 32 * i < GROUP_SIZE; i++) {
    uint votes = shared->votes[i];

    if (i == ITEM / 32)
      before = total + popcount (votes & (bit - 1));
    total += popcount (votes);
  }
  return (Tally){ before, total };
}

/* The first of the positions from @neighbour to before @rank that is too close
 * and not rejected, or @rank if there is none. It looks at a run of them at a
 * time, so that their loads overlap. */
INLINE int
find_neighbour (__local const Shared *shared, int neighbour, int rank,
    float2 position, float distance)
{
  for (int first = neighbour & -NEIGHBOUR_RUN; first < rank;
       first += NEIGHBOUR_RUN) {
    uint close = 0;

#pragma unroll
    for (int i = 0; i < NEIGHBOUR_RUN; i++)
      close |= too_close (position, shared->positions[first + i], distance)
          << i;
    for (int i = first; close && i < rank; i++, close >>= 1) {
      if ((close & 1) && shared->verdicts[i] != REJECTED)
        return i;
    }
  }
  return rank;
}

/* Whether this item's @wanted position keeps its distance from those accepted
 * for earlier items. An item waits for the first close one that is not yet
 * rejected, so each round decides at least the first undecided item. */
INLINE bool
spread_group (
    __local Shared *shared, bool wanted, float2 position, float distance)
{
  int rank = tally (shared, wanted && distance > 0).before;
  int verdict = !wanted ? REJECTED : distance > 0 ? UNDECIDED : ACCEPTED;
  int neighbour = 0, undecided;

  if (verdict == UNDECIDED) {
    shared->positions[rank] = position;
    shared->verdicts[rank] = UNDECIDED;
  }
  do {
    bool open = verdict == UNDECIDED;

    barrier (CLK_LOCAL_MEM_FENCE);
    if (open) {
      neighbour = find_neighbour (shared, neighbour, rank, position, distance);
      if (neighbour == rank)
        verdict = ACCEPTED;
      else if (shared->verdicts[neighbour] == ACCEPTED)
        verdict = REJECTED;
    }
    undecided = tally (shared, verdict == UNDECIDED).total;
    if (open)
      shared->verdicts[rank] = verdict;
  } while (undecided > 0);
  return verdict == ACCEPTED;
}

#endif

INLINE __global int *
grid_head (Grid grid, float x, float y)
{
  /* No point is more than half a cell to the left of or above the frame. */
  uint column = (int) (x * grid.cells_per_pixel + 1);
  uint row = (int) (y * grid.cells_per_pixel + 1);

  return grid.heads + ((column + row * 40503) & (grid.buckets - 1));
}

INLINE bool
chain_is_clear (Grid grid, int track, float2 position)
{
  while (track >= 0 &&
      !too_close (position, grid.tracks[track].position, grid.distance))
    track = grid.links[track];
  return track < 0;
}

/* Whether no track in the grid is too close to @position. Cells are at least
 * twice that distance wide, so only four of them can hold such a track. */
INLINE bool
grid_is_clear (Grid grid, float2 position)
{
  float2 low = position - grid.distance, high = position + grid.distance;
  int4 chains =
      (int4) (*grid_head (grid, low.x, low.y), *grid_head (grid, high.x, low.y),
          *grid_head (grid, low.x, high.y), *grid_head (grid, high.x, high.y));

  return chain_is_clear (grid, chains.x, position) &&
      chain_is_clear (grid, chains.y, position) &&
      chain_is_clear (grid, chains.z, position) &&
      chain_is_clear (grid, chains.w, position);
}

/* Whether a @wanted position keeps its distance from all earlier tracks. */
INLINE bool
has_room (__local Shared *shared, Grid grid, bool wanted, float2 position)
{
  /* This short cut changes no result. PoCL must go without it, since it
   * miscompiles barriers that may be skipped. */
#ifndef POCL_DEVICE_ADDRESS_BITS
  if (grid.distance == 0)
    return wanted;
#endif

  synchronize ();
  wanted = wanted && (grid.distance == 0 || grid_is_clear (grid, position));
  synchronize ();
  return spread_group (shared, wanted, position, grid.distance);
}

INLINE void
grid_insert (Grid grid, int track, float2 position)
{
  if (grid.distance > 0)
    grid.links[track] =
        exchange (grid_head (grid, position.x, position.y), track);
}

/* A ClvTrack as three aligned vectors. One work-group copies all the tracks,
 * and doing that field by field would take most of its time. */
typedef struct
{
  uint4 id_position, previous_age_error, status_reserved;
} Record;

INLINE Record
new_record (uint2 id, float2 position, uint status)
{
  return (Record){ (uint4) (id, as_uint2 (position)),
    (uint4) (as_uint2 (position), 0, 0), (uint4) (status, 0, 0, 0) };
}

INLINE bool
is_added (Record record)
{
  return record.id_position.y >= FIRST_ADDED_HIGH_WORD;
}

INLINE uint2
id_after (uint2 id, uint count)
{
  return (uint2) (id.x + count, id.y + (id.x + count < count));
}

/* Lists the @n_old tracks and then the added points, ending those that are too
 * close to an older one. Returns how many live ones came from added points. */
INLINE int
list_tracks (__local Shared *shared, Grid grid, __global const Record *old,
    int n_old, __global const Point *added, int count, float2 last_pixel,
    __global Record *out)
{
  int n_added = 0, first = 0;

  do {
    int i = first + ITEM;
    Record track = new_record ((uint2) 0, (float2) 0, CLV_TRACK_DROPPED);

    if (i < n_old) {
      track = old[i];
      track.status_reserved.y = 0;
    } else if (i < count) {
      Point point = added[i - n_old];

      track = new_record (point.id, point.position,
          point.drop                                  ? CLV_TRACK_DROPPED
              : in_frame (point.position, last_pixel) ? CLV_TRACK_NEW
                                                      : CLV_TRACK_LEFT_FRAME);
    }

    if (i < count)
      out[i] = track;

    float2 position = as_float2 (track.id_position.zw);
    bool from_added = is_added (track);
    bool live = track.status_reserved.x <= CLV_TRACK_TRACKED;
    bool stays = has_room (shared, grid, live, position);

    if (stays)
      grid_insert (grid, i, position);
    else if (live)
      out[i].status_reserved.x = CLV_TRACK_CROWDED;
    n_added += tally (shared, stays && from_added).total;
    first += GROUP_SIZE;
  } while (first < count);
  return n_added;
}

/* Copies the live ones of @count tracks to @live, and drops those beyond the
 * @places for added points (x) and for the others (y). Returns how many stay.
 */
INLINE int
keep_tracks (__local Shared *shared, __global Record *out, int count,
    int2 places, __global Record *live)
{
  int2 seen = 0;
  int first = 0;

  do {
    int i = first + ITEM;
    Record track = new_record ((uint2) 0, (float2) 0, CLV_TRACK_DROPPED);

    if (i < count)
      track = out[i];

    bool wanted = track.status_reserved.x <= CLV_TRACK_TRACKED;
    Tally added = tally (shared, wanted && is_added (track));
    Tally others = tally (shared, wanted && !is_added (track));
    int2 before = seen + (int2) (added.before, others.before);

    if (wanted &&
        (is_added (track) ? before.x < places.x : before.y < places.y)) {
      int place = MIN (before.x, places.x) + MIN (before.y, places.y);

      track.status_reserved.y = i;
      live[place] = track;
    } else if (wanted) {
      out[i].status_reserved.x = CLV_TRACK_DROPPED;
    }
    seen += (int2) (added.total, others.total);
    first += GROUP_SIZE;
  } while (first < count);
  return MIN (seen.x, places.x) + MIN (seen.y, places.y);
}

/* Starts up to @places tracks, at @out[@first_out] and at @live. Returns how
 * many. */
INLINE int
refill (__local Shared *shared, Grid grid,
    __global const ClvListHeader *keypoints, float4 transform,
    float2 last_pixel, int places, uint2 last_id, __global Record *out,
    int first_out, __global Record *live)
{
  int count = keypoints && places > 0 ? keypoints->count : 0;
  int started = 0, first = 0;

  do {
    int i = first + ITEM;
    float2 position = i < count
        ? scale_point (
              transform, RECORDS (const ClvKeypoint, keypoints)[i].position)
        : (float2) -1;
    bool starts =
        has_room (shared, grid, in_frame (position, last_pixel), position);
    Tally starters = tally (shared, starts);
    int place = started + starters.before;

    if (starts && place < places) {
      Record track =
          new_record (id_after (last_id, place + 1), position, CLV_TRACK_NEW);

      out[first_out + place] = track;
      live[place] = track;
      grid_insert (grid, first_out + place, position);
    }
    started = MIN (started + starters.total, places);
    first += GROUP_SIZE;
  } while (first < count && started < places);
  return started;
}

/* @old and @live are the private lists of the previous frame and of this one;
 * their headers hold the last id given out. @old is NULL on the first frame,
 * and holds at most @old_capacity tracks. @keypoints may be NULL. */
__kernel void
select_tracks (__global const ClvListHeader *old, int old_capacity,
    __global const Point *added, int n_added,
    __global const ClvListHeader *keypoints, float4 transform,
    __global ClvListHeader *output, __global ClvListHeader *live,
    __global int *table, int buckets, float2 last_pixel, int max_tracks,
    float min_distance)
{
  __local Shared shared;
  __global Record *out = RECORDS (Record, output);
  Grid grid = { table, table + buckets, RECORDS (ClvTrack, output), buckets,
    min_distance, 1 / (2 * min_distance + 1) };
  int n_old = old ? MIN ((int) old->count, old_capacity) : 0;
  uint2 last_id =
      old ? (uint2) (old->reserved[0], old->reserved[1]) : (uint2) 0;
  int listed = n_old + n_added;

  for (int i = ITEM; i < buckets / 4 && min_distance > 0; i += GROUP_SIZE)
    ((__global int4 *) table)[i] = -1;

  int from_added = list_tracks (&shared, grid, RECORDS (const Record, old),
      n_old, added, listed, last_pixel, out);

  from_added = MIN (from_added, max_tracks);

  int kept = keep_tracks (&shared, out, listed,
      (int2) (from_added, max_tracks - from_added), RECORDS (Record, live));
  int started = refill (&shared, grid, keypoints, transform, last_pixel,
      max_tracks - kept, last_id, out, listed, RECORDS (Record, live) + kept);

  if (ITEM == 0) {
    last_id = id_after (last_id, started);
    *output = (ClvListHeader){ listed + started, listed + started, { 0, 0 } };
    *live = (ClvListHeader){ kept + started, 0, { last_id.x, last_id.y } };
  }
}
