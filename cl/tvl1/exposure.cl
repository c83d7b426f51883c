/* SPDX-License-Identifier: MIT */
/* TV-L1 takes any change of brightness for motion, and a tenth more light is
 * enough to wreck a field. So the change that the whole picture has in common
 * is measured on each level, and left out of the brightness error.
 *
 * The model is a line, current - previous = offset + slope * their mean, kept
 * as (offset, slope). It treats both pictures alike, so a poor alignment does
 * not pass for a loss of contrast. */

#define GRID_SIDE 24
#define N_PROBES (GRID_SIDE * GRID_SIDE)
#define FIT_ROUNDS 6
#define MID_GREY 128.0f

/* @current less what the exposure makes of @previous. Where the brighter
 * picture has burnt out, the darker one has nothing to be compared with. */
INLINE real
brightness_error (float2 exposure, real previous, real current)
{
  float gain = (2 + exposure.y) / (2 - exposure.y);
  float black = 2 * (exposure.x - exposure.y * MID_GREY) / (2 - exposure.y);
  real white = MIN (255.0f, black + 255 * gain),
       expected = black + gain * previous;

  return MIN (current, white) - MIN (expected, white);
}

/* Mean brightness, difference and doubt at one point of a grid. The doubt is
 * what a pixel of error in the flow would add to the difference, or negative
 * for a point that says nothing. */
INLINE float3
probe (__global const float *previous, __global const float *current,
    __global const float2 *flows, int2 size, int i)
{
  int pitch = picture_pitch (size);
  int2 from =
      (2 * (int2) (i % GRID_SIDE, i / GRID_SIDE) + 1) * size / (2 * GRID_SIDE);
  float2 to = convert_float2 (from) + flows[from.y * pitch_of (size) + from.x];

  if (!IS_INSIDE (to.x, to.y, size))
    return -1;

  int2 corner = convert_int2 (to);
  float2 t = MAX (to - convert_float2 (corner), (float2) 0);
  __global const float *p = current + corner.y * pitch + corner.x + APRON;
  int down = corner.y < size.y - 1 ? pitch : 0;
  float upper = p[0] + t.x * (p[1] - p[0]);
  float lower = p[down] + t.x * (p[down + 1] - p[down]);
  float after = upper + t.y * (lower - upper);
  float before = previous[from.y * pitch + from.x + APRON];

  /* Clipped pixels do not follow the exposure. */
  if (MAX (before, after) > 250 || MIN (before, after) < 2)
    return -1;
  return (float3) (0.5f * (before + after) - MID_GREY, after - before,
      fabs (p[1] - p[0]) + fabs (lower - upper));
}

/* The least-squares line from the weighted sums of 1, x, x², y and x y. Both
 * terms lean a little towards no change, which decides for flat pictures. */
INLINE float2
fit_line (float8 sums)
{
  float n = sums.s0 + 1e-3f, xx = sums.s2 + 4 * n;
  float slope =
      (n * sums.s4 - sums.s1 * sums.s3) / (n * xx - sums.s1 * sums.s1);

  slope = clamp (slope, -1.0f, 1.0f);
  return (float2) ((sums.s3 - slope * sums.s1) / n, slope);
}

/* One work-group. Fits by reweighted least squares, so that what moves
 * otherwise than @flows says counts for little. Starts from @exposure unless
 * @afresh. */
__kernel void
tvl1_exposure (__global const float *previous, __global const float *current,
    __global const float2 *flows, int2 size, __global float2 *exposure,
    int afresh)
{
  __local float3 probes[N_PROBES];
  __local float8 shares[EXPOSURE_GROUP];
  __local float2 line;
  int id = get_local_id (0), n = get_local_size (0);

  for (int i = id; i < N_PROBES; i += n)
    probes[i] = probe (previous, current, flows, size, i);
  if (id == 0)
    line = afresh ? (float2) 0 : *exposure;

  for (int pass = 0; pass < FIT_ROUNDS; pass++) {
    float8 sums = 0;

    barrier (CLK_LOCAL_MEM_FENCE);
    for (int i = id; i < N_PROBES; i += n) {
      float x = probes[i].x, y = probes[i].y, doubt = probes[i].z;
      float miss = y - line.x - line.y * x;
      float weight = doubt < 0 ? 0 : 1 / (1 + doubt * doubt + miss * miss);

      sums += weight * (float8) (1, x, x * x, y, x * y, 0, 0, 0);
    }
    shares[id] = sums;
    barrier (CLK_LOCAL_MEM_FENCE);

    if (id == 0) {
      for (int i = 1; i < n; i++)
        sums += shares[i];
      *exposure = line = fit_line (sums);
    }
  }
}
