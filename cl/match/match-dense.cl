/* SPDX-License-Identifier: MIT */
/* Compares a dense flow with the matches: to mend it, and to rate it. */

/* The cells of pyramid level @level, whose size is @size. */
#define MATCHES \
  __global const Cell *cells, int2 size, int level, int2 picture_size, \
      __global const ClvSurvey *survey

/* A flow that is this many of the level's pixels from a match, and costs this
 * many more bits, gives way to it. */
#define RESTORE_DISTANCE 1.51f
#define RESTORE_MARGIN 30

/* The first pixel that the cell at @at has in a plane of @plane_size. */
INLINE int2
first_pixel (int2 at, int level, int2 picture_size, int2 plane_size)
{
  return MIN ((CELL * at) << level, picture_size) * plane_size / picture_size;
}

/* The least cost of the four whole shifts around @shift. */
INLINE int
cost_around (Census own, Census other, int2 corner, float2 shift, int2 last)
{
  /* Flows that lie on whole pixels are common, and must not be decided by
   * rounding. */
  int2 first = convert_int2 (
      floor (clamp (shift + 0.1f, -(float) SHRT_MAX, (float) SHRT_MAX)));
  int least = INT_MAX;

  for (int i = 0; i < 4; i++) {
    int cost = match_cost (patch_at (own, corner), other,
        corner + first + (int2) (i & 1, i >> 1), last);

    least = MIN (least, cost);
  }
  return least;
}

/* A work-item takes the pixels of one cell. */
__kernel void
match_restore (MATCHES, IN_PLANE (previous), IN_PLANE (current),
    OUT_PLANE (flow), int2 flow_size)
{
  Grid forward = grid_of (cells, size, 0), backward = grid_of (cells, size, 1);
  int2 at = (int2) (get_global_id (0), get_global_id (1));

  if (!is_within (at, forward.count - 1) || survey->cut)
    return;

  int2 first = first_pixel (at, level, picture_size, flow_size);
  int2 end = first_pixel (at + 1, level, picture_size, flow_size);

  if (first.x == end.x || first.y == end.y)
    return;

  /* The flow's pixels for one of the level's. */
  float2 scale =
      convert_float2 (flow_size << level) / convert_float2 (picture_size);
  float2 found =
      ROW (float2, flow, (first.y + end.y) / 2)[(first.x + end.x) / 2] / scale;
  Cell cell = cell_at (forward, at);
  float2 match = convert_float2 (cell.shift), miss = found - match;

  if (miss.x * miss.x + miss.y * miss.y < RESTORE_DISTANCE * RESTORE_DISTANCE ||
      !is_confirmed (forward, backward, at) ||
      cost_around (CENSUS (previous), CENSUS (current), corner_of (forward, at),
          found, forward.last) <= cell.cost + RESTORE_MARGIN)
    return;

  for (int y = first.y; y < end.y; y++) {
    for (int x = first.x; x < end.x; x++)
      ROW (float2, flow, y)[x] = match * scale;
  }
}

/* The field's vector in the middle of the cell at @at, or of the nearest one,
 * in the level's pixels. */
INLINE float2
vector_of (
    IN_PLANE (field), int2 field_size, int2 at, int level, int2 picture_size)
{
  int2 middle = CLAMP ((CELL * at + CELL / 2) * (1 << level), (int2) 0,
                    picture_size - 1) *
      field_size / picture_size;

  return ROW (const float2, field, middle.y)[middle.x] / (1 << level);
}

INLINE float
length_of (float2 vector)
{
  return sqrt (vector.x * vector.x + vector.y * vector.y);
}

/* Rates each cell. Every sign of a wrong vector adds to a doubt, in such a way
 * that about 1 is suspicious, and a doubt of 2 gives a confidence of a half. */
__kernel void
match_rate (MATCHES, IN_PLANE (field), int2 field_size, __global float *ratings)
{
  Grid forward = grid_of (cells, size, 0), backward = grid_of (cells, size, 1);
  int2 at = (int2) (get_global_id (0), get_global_id (1));

  if (!is_within (at, forward.count - 1))
    return;

  Cell cell = cell_at (forward, at);
  float2 flow = vector_of (PLANE (field), field_size, at, level, picture_size);
  Cell back = counterpart (backward, at, shift_of (cell));
  /* Errors count in pixels of half the field, whichever level was matched. */
  float unit = 0.5f * (field_size.x << level) / picture_size.x;
  /* The match is poor, there is little to match, or it is not confirmed. */
  float doubt = cell.cost / 256.0f + 1.5f / (1 + cell.contrast) +
      (is_confirmed (forward, backward, at) ? 0.0f : 1.0f);

  /* The way back leads elsewhere, by more than whole pixels explain. */
  doubt +=
      unit * fmax (length_of (flow + convert_float2 (back.shift)) - 0.7f, 0.0f);

  /* The neighbours are not confirmed, or the flow changes towards them. */
  for (int i = 0; i < 8; i++) {
    int2 there = CLAMP (at + direction_of (i), (int2) 0, forward.count - 1);
    float2 other =
        vector_of (PLANE (field), field_size, there, level, picture_size);

    doubt += ((is_confirmed (forward, backward, there) ? 0.0f : 1.0f) +
                 unit * length_of (other - flow)) /
        8;
  }
  ratings[at.y * forward.count.x + at.x] =
      survey->cut ? 0 : 4 / (4 + doubt * doubt);
}

/* Interpolates the cells' ratings for each vector of the field. One that leaves
 * the picture gets 0. */
__kernel void
match_spread (MATCHES, IN_PLANE (field), int2 field_size,
    __global const float *ratings, OUT_PLANE (confidence))
{
  int x = get_global_id (0), y = get_global_id (1);

  if (x >= field_size.x || y >= field_size.y)
    return;

  int2 count = grid_of (cells, size, 0).count;
  float2 whole = convert_float2 (picture_size);
  /* From the picture's top left corner. */
  float2 from =
      ((float2) (x, y) + 0.5f) * (whole / convert_float2 (field_size));
  float2 to = from + ROW (const float2, field, y)[x];
  float2 among = CLAMP (from * (1.0f / (CELL << level)) - 0.5f, (float2) 0,
      convert_float2 (count - 1));
  int2 first = convert_int2 (among), next = MIN (first + 1, count - 1);
  float2 t = among - convert_float2 (first);
  __global const float *top = ratings + first.y * count.x,
                       *bottom = ratings + next.y * count.x;
  float upper = top[first.x] + t.x * (top[next.x] - top[first.x]);
  float lower = bottom[first.x] + t.x * (bottom[next.x] - bottom[first.x]);
  bool inside = to.x >= 0 && to.x <= whole.x && to.y >= 0 && to.y <= whole.y;

  ROW (float, confidence, y)[x] = inside ? upper + t.y * (lower - upper) : 0;
}
