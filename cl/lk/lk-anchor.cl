/* SPDX-License-Identifier: MIT */
/* What the robust method keeps of a track from one frame to the next.
 *
 * Its anchor is the pixels around it in an earlier frame. Matching them keeps
 * errors from adding up frame by frame. */

/* A square of settings->anchor_side pixels follows it in memory. */
typedef struct
{
  /* From offsets around the track in its latest frame to those in the anchor.
   */
  Matrix shape;
  /* The shape between its last two frames, and their misfit. */
  Matrix deformation;
  float misfit;
  /* How often in a row it has not fitted, and the frames until it is used. */
  int failures, rest;
  /* Where the track is among the pixels, and how many of them are valid. */
  float2 position;
  int2 size;
} Anchor;

INLINE Level
anchor_level (SettingsPointer settings, __global const Anchor *anchor)
{
  return (Level){ (__global const uchar *) (anchor + 1), settings->anchor_side,
    anchor->size };
}

/* The part of @level that an anchor around @position takes. It starts on a
 * whole word, and is moved inwards at the level's edges. */
INLINE int2
anchor_corner (SettingsPointer settings, Level level, float2 position)
{
  int side = settings->anchor_side;
  int x = MIN ((int) position.x + 3 - side / 2, level.size.x + 3 - side);
  int y = MIN ((int) position.y + 1 - side / 2, level.size.y - side);

  return (int2) (MAX (x, 0) & -4, MAX (y, 0));
}

/* Writes the job's new anchor. Its pixels are those of the old one or, to
 * @renew it, those of the previous frame around @anchor.position. */
INLINE void
store_anchor (
    SettingsPointer settings, SHARED const Job *job, Anchor anchor, bool renew)
{
  ASSERT_FITS (Anchor, ANCHOR_HEADER);
  __global Anchor *record = job->new_anchor;
  Level from = frame_level (settings, job->previous, 0);
  int side = settings->anchor_side;

  if (renew) {
    int2 corner = anchor_corner (settings, from, anchor.position);

    anchor.position -= convert_float2 (corner);
    from.pixels += corner.y * from.stride + corner.x;
    from.size = MIN (from.size - corner, (int2) side);
  } else {
    from = anchor_level (settings, job->old_anchor);
  }
  anchor.size = from.size;
  if (IS_LEADER)
    *record = anchor;

  for (int y = get_local_id (0); y < from.size.y; y += GROUP_SIZE) {
    __global const uint *in =
        (__global const uint *) (from.pixels + y * from.stride);
    __global uint2 *out = (__global uint2 *) (record + 1) + y * (side / 8);

    for (int x = 0; x < side / 8; x++)
      out[x] = (uint2) (in[2 * x], in[2 * x + 1]);
  }
}
