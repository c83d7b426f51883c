/* SPDX-License-Identifier: MIT */
/* A pyramid only refines, and rows of windows or a plain sky can send its
 * coarsest level the wrong way in a fast pan. So that level starts from the
 * whole-pixel shift under which two small pictures correlate best. */

#define SEARCH_RADIUS 6
#define SEARCH_SIDE (2 * SEARCH_RADIUS + 1)
/* At most this many points a side are compared. */
#define SEARCH_POINTS 24
/* A longer shift must correlate this much better for each pixel. */
#define SHIFT_PENALTY 0.01f

INLINE int2
shift_of (int candidate)
{
  return (int2) (candidate % SEARCH_SIDE, candidate / SEARCH_SIDE) -
      SEARCH_RADIUS;
}

INLINE float
score_shift (__global const float *previous, __global const float *current,
    int2 size, int2 shift)
{
  int2 length = max (shift, -shift),
       step = (size + SEARCH_POINTS - 1) / SEARCH_POINTS;
  int2 first = max (-shift, (int2) 0), end = size - max (shift, (int2) 0);
  int pitch = picture_pitch (size);
  float2 sum = 0, squares = 0;
  float n = 0, products = 0;

  /* A small overlap correlates by chance. */
  if (4 * length.x > size.x || 4 * length.y > size.y)
    return -INFINITY;

  for (int y = first.y; y < end.y; y += step.y) {
    for (int x = first.x; x < end.x; x += step.x) {
      int i = y * pitch + x + APRON;
      float2 both =
          (float2) (previous[i], current[i + shift.y * pitch + shift.x]) -
          MID_GREY;

      n++;
      sum += both;
      squares += both * both;
      products += both.x * both.y;
    }
  }

  /* The 1 is for noise, and keeps flat pictures where they are. */
  float2 mean = sum / n, variance = squares / n - mean * mean + 1;

  return (products / n - mean.x * mean.y) * rsqrt (variance.x * variance.y) -
      SHIFT_PENALTY * (length.x + length.y);
}

/* One work-group. Gives the shift as the flow of a level of one pixel. */
__kernel void
tvl1_search (__global const float *previous, __global const float *current,
    int2 size, __global float2 *flow)
{
  __local float scores[SEARCH_SIDE * SEARCH_SIDE];

  for (int i = get_local_id (0); i < SEARCH_SIDE * SEARCH_SIDE;
       i += get_local_size (0))
    scores[i] = score_shift (previous, current, size, shift_of (i));
  barrier (CLK_LOCAL_MEM_FENCE);

  if (get_local_id (0) == 0) {
    int best = 0;

    for (int i = 1; i < SEARCH_SIDE * SEARCH_SIDE; i++)
      best = scores[i] > scores[best] ? i : best;
    *flow = convert_float2 (shift_of (best)) / convert_float2 (size);
  }
}
