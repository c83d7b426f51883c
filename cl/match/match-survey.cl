/* SPDX-License-Identifier: MIT */
/* Finds out from samples whether two pictures belong together, and how noisy
 * they are. */

/* At most this many cells a side are asked, and so many places probed. */
#define VOTERS 32
#define PROBES 16
#define PROBE_SIDE 4
/* Contrast beyond this gives a cell's vote no more weight. */
#define FULL_CONTRAST 32

/* The weight of a cell's vote, and in .y the same if it has a good match.
 * Plain cells count for little, as they hold mostly noise and match anything
 * that is plain. */
INLINE int2
vote (Grid own, Grid other, int2 at)
{
  Cell cell = cell_at (own, at);
  int contrast = MIN (cell.contrast, (uchar) FULL_CONTRAST);
  bool matched = cell.cost < POOR_COST && is_confirmed (own, other, at) &&
      counterpart (other, at, shift_of (cell)).contrast > 0;

  return contrast * contrast * (int2) (1, matched);
}

/* The summed response to the mask of Immerkær, "Fast noise variance estimation"
 * (CVIU 1996), around @centre. The mask is [1 -2 1] along both axes. */
INLINE int
roughness (Level level, int2 centre)
{
  int4 above = 0, here = 0, sums = 0;

  for (int i = 0; i < PROBE_SIDE + 2; i++) {
    __global const uchar *p = level.pixels + centre.x - 3 +
        reflect101 (centre.y - 3 + i, level.size.y) * level.stride;
    int4 below = convert_int4 (vload4 (0, p)) -
        2 * convert_int4 (vload4 (0, p + 1)) + convert_int4 (vload4 (0, p + 2));
    int4 response = above - 2 * here + below;

    if (i >= 2)
      sums += MAX (response, -response);
    above = here;
    here = below;
  }
  return sums.x + sums.y + sums.z + sums.w;
}

/* The roughness at probe @i that is not detail, and in .y whether there is any
 * at all, as black bars have none. Halving a picture takes most of its noise
 * but makes its detail rougher, which tells the two apart. */
INLINE int2
probe_noise (__global const uchar *pyramid, int2 size, int i)
{
  int2 at = (2 * (int2) (i % PROBES, i / PROBES) + 1) * size / (2 * PROBES);
  int fine = roughness (pyramid_level (pyramid, size, 0), at);
  int coarse = roughness (pyramid_level (pyramid, size, 1), at >> 1);

  return (int2) (MAX (fine - 2 * coarse, 0), fine > 0);
}

/* What probe_noise() gives on average for white noise of one grey level. */
#define UNIT_ROUGHNESS 57.5f

/* One work-group. @size is that of the level which the @cells are on. */
__kernel void
match_survey (__global const Cell *cells, int2 size,
    __global const uchar *previous, __global const uchar *current,
    int2 picture_size, __global ClvSurvey *survey)
{
  __local int4 shares[SURVEY_GROUP];
  Grid forward = grid_of (cells, size, 0), backward = grid_of (cells, size, 1);
  int2 voters = min (forward.count, (int2) VOTERS), votes = 0, noise = 0;
  int id = get_local_id (0), n = get_local_size (0);

  for (int i = id; i < voters.x * voters.y; i += n) {
    int2 at = (int2) (i % voters.x, i / voters.x) * forward.count / voters;

    votes += vote (forward, backward, at) + vote (backward, forward, at);
  }
  for (int i = id; i < PROBES * PROBES; i += n)
    noise += probe_noise (i & 1 ? current : previous, picture_size, i);
  shares[id] = (int4) (votes, noise);
  barrier (CLK_LOCAL_MEM_FENCE);

  if (id == 0) {
    for (int i = 1; i < n; i++) {
      votes += shares[i].lo;
      noise += shares[i].hi;
    }
    /* Hard pairs of one scene reach over a half, and cuts under a quarter. */
    survey->cut = 3 * votes.y <= votes.x;
    survey->noise = noise.x / (UNIT_ROUGHNESS * max (noise.y, 1));
  }
}
