/* SPDX-License-Identifier: MIT */
/* The kernels of the model that background.c describes, in their order. */
#include "cl/detect/lanes.cl"

/* Flags above a pixel's evidence. */
#define STRIKING_FLAG 0x1000
#define CHANGING_FLAG 0x2000
#define SHADED_FLAG 0x4000
#define NEW_EDGE_FLAG 0x8000
#define EVIDENCE_BITS 0x0fff

/* Where the neighbours of a run of pixels are. At the picture's edge a pixel is
 * its own neighbour. */
typedef struct
{
  int up, down;
  Ints is_first, is_last;
} Neighbours;

INLINE Neighbours
find_neighbours (ClvGrid grid, int x, int y)
{
  Ints columns = x + LANE_NUMBERS;
  Neighbours near = { y > 0 ? -1 : 0, y < grid.height - 1 ? 1 : 0, columns == 0,
    columns == grid.width - 1 };

  return near;
}

INLINE Ints
smooth_row (__global const uchar *small, int i, Neighbours near)
{
  Ints middle = load_bytes (AT (uchar, small, i));

  return (near.is_first ? middle : load_bytes (AT (uchar, small, i - 1))) +
      2 * middle +
      (near.is_last ? middle : load_bytes (AT (uchar, small, i + 1)));
}

/* Smooths the three planes of @small by [1 2 1] / 4 on both axes. */
__kernel void
detect_smooth (
    __global const uchar *small, __global float *picture, ClvGrid grid)
{
  int y = get_global_id (1);

  if (y >= grid.height)
    return;

  FOR_COLUMNS (x, grid.width) {
    Neighbours near = find_neighbours (grid, x, y);

    REPEAT (plane, 3) {
      int i = CLV_GRID_INDEX (grid, plane, x, y);
      Ints sum = smooth_row (small, i + near.up * grid.width, near) +
          2 * smooth_row (small, i, near) +
          smooth_row (small, i + near.down * grid.width, near);

      store_floats (AT (float, picture, i), to_floats (sum) * (1.0f / 16));
    }
  }
}

/* The pixel at (x, y) in one plane of each array. */
#define IN_MODEL(plane) CLV_MODEL_INDEX (grid, plane, x, y)
#define IN_GRID(plane) CLV_GRID_INDEX (grid, plane, x, y)
#define MODEL(plane) AT (float, model, IN_MODEL (plane))
#define PICTURE(plane) AT (float, picture, IN_GRID (plane))
#define RESIDUAL(plane) AT (float, residuals, IN_GRID (plane))
/* The evidence that is @step further on. */
#define EVIDENCE(step) AT (ushort, evidence, IN_GRID (0) + (step))

/* What a cell or a pixel knows about the light: the gain less 1, the shifts of
 * U and V, and the unrest. */
enum
{
  GAIN,
  SHIFT_U,
  SHIFT_V,
  UNREST,
};

/* The value of a cell that has too little background to tell. */
#define EMPTY 1e30f

/* Over the pixels of a cell. */
typedef struct
{
  Floats count, mean, change, u, v, mean_u, mean_v;
  /* The luma score is a quadratic in the gain, with these coefficients. */
  Floats change_change, change_mean, mean_mean;
  Floats chroma_score, texture_score;
} Sums;

/* Adds the pixels for which @used is 1. They are not in the last row. */
INLINE void
add_to_cell (Sums *sums, __global const float *picture,
    __global const float *model, ClvGrid grid, int x, int y, Floats used)
{
  Floats mean = load_floats (MODEL (CLV_MEAN_Y));
  Floats change = load_floats (PICTURE (0)) - mean;
  Floats below = load_floats (
      AT (float, model, IN_MODEL (CLV_MEAN_Y) + CLV_MODEL_WIDTH (grid)));
  Floats change_below =
      load_floats (AT (float, picture, IN_GRID (0) + grid.width)) - below;
  Floats u = load_floats (PICTURE (1)) - 128;
  Floats v = load_floats (PICTURE (2)) - 128;
  Floats mean_u = load_floats (MODEL (CLV_MEAN_U)) - 128;
  Floats mean_v = load_floats (MODEL (CLV_MEAN_V)) - 128;
  Floats mean_saturation = square (mean_u) + square (mean_v);
  Floats weight = used /
      (load_floats (MODEL (CLV_LUMA_VARIANCE)) + LUMA_NOISE * LUMA_NOISE +
          square (LUMA_SHARE * mean));

  sums->count += used;
  sums->mean += used * mean;
  sums->change += used * change;
  sums->u += used * u;
  sums->v += used * v;
  sums->mean_u += used * mean_u;
  sums->mean_v += used * mean_v;
  sums->change_change += weight * change * change;
  sums->change_mean += weight * change * mean;
  sums->mean_mean += weight * mean * mean;
  sums->chroma_score += used * (square (u - mean_u) + square (v - mean_v)) /
      (load_floats (MODEL (CLV_CHROMA_VARIANCE)) + CHROMA_NOISE * CHROMA_NOISE +
          CHROMA_SHARE * CHROMA_SHARE * mean_saturation);
  /* One axis of the gradient stands for both. */
  sums->texture_score += used * square (change_below - change) /
      (load_floats (MODEL (CLV_TEXTURE_VARIANCE)) +
          TEXTURE_NOISE * TEXTURE_NOISE + square (SLACK * (below - mean)));
}

/* The light of one cell, from every second row of its uncovered pixels. */
INLINE float4
measure_cell (__global const float *picture, __global const float *model,
    __global const uint *bits, ClvGrid grid, int2 corner)
{
  /* Mesa would keep a constant initialiser in a buffer of its own. */
  Floats zero = 0;
  Sums sums = { zero, zero, zero, zero, zero, zero, zero, zero, zero, zero,
    zero, zero };
  int2 end = corner + CLV_CELL;
  int2 from = MAX (corner, (int2) 0);
  int2 to = MIN (end, ((int2) (grid.width, grid.height - 1)));

  for (int y = from.y; y < to.y; y += 2) {
/* Vectors start on their own multiples, where the bits of one word are. */
#ifdef VARIANT_GPU
#pragma unroll 8
#endif
    for (int x = from.x / LANES * LANES; x < to.x; x += LANES) {
      Ints columns = x + LANE_NUMBERS;
      Ints used = columns >= from.x && columns < to.x &&
          !test_bits (bits, grid, CLV_BITS_COVERED, x, y);

      add_to_cell (
          &sums, picture, model, grid, x, y, used ? (Floats) 1 : (Floats) 0);
    }
  }

  float n = sum_lanes (sums.count);

  if (n < CLV_CELL * CLV_CELL / 4)
    return EMPTY;

  float gain = sum_lanes (sums.change) / (sum_lanes (sums.mean) + n);
  float luma = sum_lanes (sums.change_change -
      gain * (2 * sums.change_mean - gain * sums.mean_mean));
  float chroma = sum_lanes (sums.chroma_score);
  float texture = sum_lanes (sums.texture_score);
  float unrest = MAX (luma, MAX (chroma, texture)) / n;
  float2 colour = (float2) (sum_lanes (sums.u), sum_lanes (sums.v)) / n;
  float2 mean = (float2) (sum_lanes (sums.mean_u), sum_lanes (sums.mean_v)) / n;
  float fading = (colour.x * colour.x + colour.y * colour.y + COLOURLESS) /
      (mean.x * mean.x + mean.y * mean.y + COLOURLESS);

  return (float4) (gain, colour - mean, MAX (unrest, fading + 1 / fading - 2));
}

/* One work-item for each cell, those of the margin included. */
__kernel void
detect_measure_light (__global const float *picture,
    __global const float *model, __global const uint *bits,
    __global float *cells, ClvGrid grid)
{
  int x = (int) get_global_id (0) - CLV_CELL_MARGIN;
  int y = (int) get_global_id (1) - CLV_CELL_MARGIN;

  if (x >= CLV_CELL_STRIDE - CLV_CELL_MARGIN ||
      y >= CLV_CELL_ROWS (grid) + CLV_CELL_MARGIN)
    return;

  float4 light = x < 0 || x >= CLV_CELL_COLUMNS (grid)
      ? (float4) EMPTY
      : measure_cell (picture, model, bits, grid,
            (int2) (x, y) * CLV_CELL - CLV_CELL / 2);

  cells[CLV_CELL_INDEX (grid, GAIN, x, y)] = light.x;
  cells[CLV_CELL_INDEX (grid, SHIFT_U, x, y)] = light.y;
  cells[CLV_CELL_INDEX (grid, SHIFT_V, x, y)] = light.z;
  cells[CLV_CELL_INDEX (grid, UNREST, x, y)] = light.w;
}

/* Number @i of 5x5 cells that lie two apart around cell (@x, @y). Where that is
 * empty, and for the unrest, its like in a lattice over the whole frame stands
 * in, so that an object at the edge has no majority. */
INLINE Floats
load_voter (
    __global const float *cells, ClvGrid grid, int plane, int x, int y, int i)
{
  float far = cells[CLV_CELL_INDEX (grid, plane,
      (2 * (i % 5) + 1) * CLV_CELL_COLUMNS (grid) / 10,
      (2 * (i / 5) + 1) * CLV_CELL_ROWS (grid) / 10)];
  Floats near = load_floats (cells +
      CLV_CELL_INDEX (grid, plane, x + 2 * (i % 5 - 2), y + 2 * (i / 5 - 2)));

  return near < (plane == UNREST ? -EMPTY : EMPTY) ? near : (Floats) far;
}

/* Gives each cell the medians of its voters, so that an object cannot pass for
 * light. Rows of all four planes are launched. */
__kernel void
detect_spread_light (
    __global const float *cells, __global float *light, ClvGrid grid)
{
  int y = get_global_id (1) / 4, plane = get_global_id (1) % 4;

  if (y >= CLV_CELL_ROWS (grid))
    return;

  FOR_COLUMNS (x, CLV_CELL_COLUMNS (grid)) {

    Floats values[25], median = EMPTY;
    Floats count = 0;

#pragma unroll
    for (int i = 0; i < 25; i++) {
      values[i] = load_voter (cells, grid, plane, x, y, i);
      count += values[i] < EMPTY ? (Floats) 1 : (Floats) 0;
    }
    /* It is the least value that more than half of them do not exceed. */
    for (int i = 0; i < 25; i++) {
      Floats value = load_voter (cells, grid, plane, x, y, i);
      Floats rank = 0;

#pragma unroll
      for (int j = 0; j < 25; j++)
        rank += values[j] <= value ? (Floats) 2 : (Floats) 0;
      median = rank > count && value < median ? value : median;
    }
    store_floats (light + CLV_CELL_INDEX (grid, plane, x, y),
        count > 0 ? median : (Floats) 0);
  }
}

/* One plane of the light, interpolated between the cells. */
INLINE Floats
light_at (__global const float *light, ClvGrid grid, int plane, int x, int y)
{
  int i = CLV_CELL_INDEX (grid, plane, x >> CLV_CELL_BITS, y >> CLV_CELL_BITS);
  float4 corners = load_square (light, i, CLV_CELL_STRIDE);
  float down = ((y & (CLV_CELL - 1)) + 0.5f) / CLV_CELL;
  float left = corners.x + down * (corners.z - corners.x);
  float right = corners.y + down * (corners.w - corners.y);

  return left +
      (to_floats ((x & (CLV_CELL - 1)) + LANE_NUMBERS) + 0.5f) *
      ((right - left) / CLV_CELL);
}

/* A plane's value, and its gradient by central differences. */
typedef struct
{
  Floats value, dx, dy;
} Slope;

INLINE Slope
load_slope (__global const float *array, int i, int stride, Neighbours near)
{
  Floats value = load_floats (AT (float, array, i));
  Slope slope = { value,
    0.5f *
        ((near.is_last ? value : load_floats (AT (float, array, i + 1))) -
            (near.is_first ? value : load_floats (AT (float, array, i - 1)))),
    0.5f *
        (load_floats (AT (float, array, i + near.down * stride)) -
            load_floats (AT (float, array, i + near.up * stride))) };

  return slope;
}

INLINE Floats
steepness (Slope slope)
{
  return square (slope.dx) + square (slope.dy);
}

/* Squares, each summed over U and V. */
typedef struct
{
  /* Of the residual, and of the light's shift that it allows for. */
  Floats change, shift;
  /* Of the background's distance from grey, and of its gradient. */
  Floats saturation, steepness;
  /* Of the distance from the colour that a shadow would leave. */
  Floats tint;
} Colour;

/* @ratio is the pixel's intensity over the background's. */
INLINE Colour
compare_colour (__global const float *picture, __global const float *model,
    __global const float *light, ClvGrid grid, int x, int y, Floats ratio)
{
  Floats zero = 0;
  Colour sums = { zero, zero, zero, zero, zero };

  REPEAT (i, 2) {
    Floats shift = light_at (light, grid, SHIFT_U + i, x, y);
    Floats value = load_floats (PICTURE (1 + i));
    Slope mean = load_slope (model, IN_MODEL (CLV_MEAN_U + i),
        CLV_MODEL_WIDTH (grid), find_neighbours (grid, x, y));

    sums.change += square (value - mean.value - shift);
    sums.shift += square (shift);
    sums.saturation += square (mean.value - 128);
    sums.steepness += steepness (mean);
    sums.tint += square (value - 128 - ratio * (mean.value - 128));
  }
  return sums;
}

/* Scores each pixel against the model. It keeps the squared residuals for
 * detect_learn. */
__kernel void
detect_compare (__global const float *picture, __global const float *model,
    __global const float *light, __global float *restrict residuals,
    __global ushort *evidence, ClvGrid grid, float slack, float alertness)
{
  int y = get_global_id (1), stride = CLV_MODEL_WIDTH (grid);

  if (y >= grid.height)
    return;

  FOR_COLUMNS (x, grid.width) {
    Neighbours near = find_neighbours (grid, x, y);
    Floats ratio = quotient (
        load_floats (PICTURE (0)), load_floats (MODEL (CLV_MEAN_Y)) + 1);
    Colour colour = compare_colour (picture, model, light, grid, x, y, ratio);
    Floats gain = light_at (light, grid, GAIN, x, y);
    Floats unrest = light_at (light, grid, UNREST, x, y);

    unrest = MAX (1 + UNREST_WEIGHT * (unrest - 1), (Floats) 1);

    Floats chroma_score = quotient (colour.change,
        unrest *
                (load_floats (MODEL (CLV_CHROMA_VARIANCE)) +
                    CHROMA_NOISE * CHROMA_NOISE +
                    CHROMA_SHARE * CHROMA_SHARE * colour.saturation) +
            LIGHT_DOUBT * LIGHT_DOUBT *
                (colour.shift +
                    square (gain) *
                        (colour.saturation + LIGHT_TINT * LIGHT_TINT)) +
            slack * slack * colour.steepness);

    store_floats (RESIDUAL (1), colour.change);

    Slope luma = load_slope (picture, IN_GRID (0), grid.width, near);
    Slope mean = load_slope (model, IN_MODEL (CLV_MEAN_Y), stride, near);
    Floats change = luma.value - (1 + gain) * mean.value;
    Floats texture = square (luma.dx - (1 + gain) * mean.dx) +
        square (luma.dy - (1 + gain) * mean.dy);
    Floats share = change < 0 && luma.value > SOFT_SHADOW * mean.value
        ? (Floats) (2 * LUMA_SHARE)
        : (Floats) LUMA_SHARE;

    store_floats (RESIDUAL (0), square (change));
    store_floats (RESIDUAL (2), texture);

    Floats luma_noise = slack * slack * steepness (mean) +
        unrest *
            (load_floats (MODEL (CLV_LUMA_VARIANCE)) + LUMA_NOISE * LUMA_NOISE);
    Floats luma_score = quotient (square (change),
        luma_noise +
            (unrest * square (share) + square (LIGHT_DOUBT * gain)) *
                square (mean.value));
    Floats texture_score = quotient (texture,
        unrest *
                (load_floats (MODEL (CLV_TEXTURE_VARIANCE)) +
                    TEXTURE_NOISE * TEXTURE_NOISE) +
            square (
                TEXTURE_SHARE + slack / 2 + LIGHT_DOUBT * magnitude (gain)) *
                steepness (mean));

    Floats weight = (luma_score + chroma_score + texture_score) *
        (alertness * EVIDENCE_UNIT / DIFFERING);
    Ints has_edge =
        alertness * (texture_score + STRIKING_LUMA_SHARE * luma_score) >
        STRIKING_TEXTURE;
    Ints new_edge = has_edge && steepness (luma) > steepness (mean);
    Ints striking = has_edge || alertness * chroma_score > STRIKING_CHROMA;
    Ints changing =
        alertness * square (luma.value - load_floats (MODEL (CLV_RECENT_Y))) >
        CHANGING * luma_noise;
    Floats below = load_floats (AT (float, picture,
        IN_GRID (0) + (y < grid.height - 2 ? 2 * grid.width : 0)));
    /* Darker than the background, in the way of a shadow. */
    Ints shaded = luma.value < mean.value + 1 &&
        luma.value < below + SHADOW_RISE &&
        colour.tint < SHADOW_TINT * SHADOW_TINT;

    weight = load_floats (MODEL (CLV_AGE)) < MIN_AGE
        ? (Floats) 0
        : MIN (weight, (Floats) MAX_EVIDENCE);
    store_shorts (EVIDENCE (0),
        to_ints (weight) | (striking ? (Ints) STRIKING_FLAG : (Ints) 0) |
            (changing ? (Ints) CHANGING_FLAG : (Ints) 0) |
            (shaded ? (Ints) SHADED_FLAG : (Ints) 0) |
            (new_edge ? (Ints) NEW_EDGE_FLAG : (Ints) 0));
  }
}

/* Decides by the evidence of 3x3 pixels, and packs that and the flags into
 * bits, 16 for each work-item. */
__kernel void
detect_decide (
    __global const ushort *evidence, __global ushort *bits, ClvGrid grid)
{
  int y = get_global_id (1), first = 16 * get_global_id (0);
  uint4 found = 0;

  if (y >= grid.height || first >= grid.width)
    return;

  for (int x = first; x < first + 16; x += LANES) {
    Neighbours near = find_neighbours (grid, x, y);
    Ints flags = load_shorts (EVIDENCE (0)), sum = 0;

    for (int row = -1; row <= 1; row++) {
      int step = CLAMP (row, near.up, near.down) * grid.width;
      Ints middle = load_shorts (EVIDENCE (step));

      sum += (near.is_first ? middle : load_shorts (EVIDENCE (step - 1))) +
          middle + (near.is_last ? middle : load_shorts (EVIDENCE (step + 1)));
    }
    found |= (uint4) (lanes_to_bits ((sum & EVIDENCE_BITS) > 9 * EVIDENCE_UNIT),
                 lanes_to_bits ((flags & STRIKING_FLAG) != 0),
                 lanes_to_bits ((flags & CHANGING_FLAG) != 0),
                 lanes_to_bits ((flags & SHADED_FLAG) != 0))
        << (uint) (x - first);
  }
  bits += first / 16;
  bits[2 * CLV_BITS_INDEX (grid, CLV_BITS_DIFFERS, y)] = found.x;
  bits[2 * CLV_BITS_INDEX (grid, CLV_BITS_STRIKING, y)] = found.y;
  bits[2 * CLV_BITS_INDEX (grid, CLV_BITS_CHANGING, y)] = found.z;
  bits[2 * CLV_BITS_INDEX (grid, CLV_BITS_SHADED, y)] = found.w;
}

/* Keeps values that decay on a black or noiseless picture from becoming
 * denormal, which is slow. */
#define TINY 1e-6f

/* Moves a value of the model @rate of the way to @target, and on by @step. */
INLINE void
approach (__global float *p, Floats target, Floats rate, Floats step)
{
  Floats value = load_floats (p);

  store_floats (p, value + rate * (target - value) + step);
}

INLINE void
learn_variance (__global float *p, __global const float *residual, float noise,
    Floats rate, Ints is_young)
{
  Floats limit = MAX_SURPRISE * (load_floats (p) + noise * noise);
  Floats seen = load_floats (residual) + TINY;

  approach (p, is_young ? seen : MIN (seen, limit), rate, 0);
}

/* Takes the picture into the model, and writes the mask as bytes. */
__kernel void
detect_learn (__global const float *picture, __global const float *residuals,
    __global const ushort *evidence, __global const float *light,
    __global const uint *bits, __global float *model, __global uchar *mask,
    ClvGrid grid, float interval, float mean_time)
{
  int y = get_global_id (1);

  if (y >= grid.height)
    return;

  FOR_COLUMNS (x, grid.width) {
    Ints columns = x + LANE_NUMBERS;
    bool is_inner_row = y >= FRAME_EDGE && y < grid.height - FRAME_EDGE;
    Floats age = load_floats (MODEL (CLV_AGE)) +
        (columns >= FRAME_EDGE && columns < grid.width - FRAME_EDGE
                ? (Floats) (is_inner_row ? interval : 0)
                : (Floats) 0);

    store_floats (MODEL (CLV_AGE), MIN (age, (Floats) (2 * VARIANCE_TIME)));

    Ints is_young = age < MIN_AGE;
    Ints stopped = test_bits (bits, grid, CLV_BITS_STOPPED, x, y);
    Ints covered = test_bits (bits, grid, CLV_BITS_COVERED, x, y) && !is_young;

    /* A young pixel has the mean of all it has seen, the latest counting most.
     */
    Floats young_rate = quotient (2 * interval, age + 2 * interval);
    Floats unrest = light_at (light, grid, UNREST, x, y);
    Floats light_rate =
        quotient (interval, mean_time) * MAX (unrest, (Floats) 1);

    light_rate = MIN (light_rate, (Floats) 0.5f);

    Floats mean_rate = stopped ? (Floats) (interval / STOPPED_MEAN_TIME)
        : covered              ? (Floats) (interval / COVERED_MEAN_TIME)
                               : MAX (young_rate, light_rate);
    Floats variance_rate = stopped ? (Floats) 0
        : covered                  ? (Floats) (interval / COVERED_VARIANCE_TIME)
                  : MAX (young_rate, (Floats) (interval / VARIANCE_TIME));
    /* What an object hides follows the light as its surroundings do. */
    Floats hidden_rate = covered && !stopped ? light_rate : (Floats) 0;
    Floats recent_time = (load_shorts (EVIDENCE (0)) & NEW_EDGE_FLAG) != 0
        ? (Floats) RECENT_EDGE_TIME
        : (Floats) RECENT_TIME;

    approach (MODEL (CLV_RECENT_Y), load_floats (PICTURE (0)),
        quotient (interval, interval + recent_time), TINY);
    REPEAT (i, 3) {
      __global float *mean = MODEL (CLV_MEAN_Y + i);
      Floats step = hidden_rate * light_at (light, grid, GAIN + i, x, y);

      /* The light scales the intensity, and shifts the colour. */
      approach (mean, load_floats (PICTURE (i)), mean_rate,
          i == 0 ? step * load_floats (mean) + TINY : step);
      learn_variance (MODEL (CLV_LUMA_VARIANCE + i), RESIDUAL (i),
          i == 0       ? LUMA_NOISE
              : i == 1 ? CHROMA_NOISE
                       : TEXTURE_NOISE,
          variance_rate, is_young);
    }
    store_bytes (AT (uchar, mask, y * grid.width + x),
        test_bits (bits, grid, CLV_BITS_MOVING, x, y) ? (Ints) 255 : (Ints) 0);
  }
}
