/* SPDX-License-Identifier: MIT */
/* What drawing the marks and composing the frame share, for LANES pixels.
 *
 * Marks are drawn into a layer with a word for each pixel: from the top, 8
 * bits of opacity, 8 of the opacity of a black halo beneath, and the colour as
 * RGB 5-6-5. Overlapping marks keep the largest word, which is the same in any
 * order and leaves no seam where the segments of a line meet. */
#include "cl/frame/scaling.h"

#if LANES == 8
typedef float8 Floats;
typedef uint8 Uints;
#define to_floats(bits) convert_float8 (as_int8 (bits))
#else
typedef float Floats;
typedef uint Uints;
#define to_floats(bits) convert_float (bits)
#endif

/* From 0 to 1, with the colours multiplied by @alpha. */
typedef struct
{
  Floats red, green, blue, alpha;
} Paint;

/* Where a flow field lies in the frame. */
typedef struct
{
  /* From the frame's pixels to the field's. */
  float4 to_grid;
  /* From the field's vectors to multiples of the range. */
  float2 gain;
  /* 0 by 0 for no field. */
  int2 size;
} Field;

#define SATURATE(type, x) CLAMP (x, (type) 0, (type) 1)

INLINE Floats
saturate (Floats x)
{
  return SATURATE (Floats, x);
}

INLINE uint
pack_color (float3 color)
{
  return (uint) (color.x * 31 + 0.5f) << 11 |
      (uint) (color.y * 63 + 0.5f) << 5 | (uint) (color.z * 31 + 0.5f);
}

INLINE Paint
marks_over (Uints word, Paint under)
{
  Floats opacity = to_floats (word >> 24) * (1 / 255.0f);
  Floats through =
      (1 - opacity) * (1 - to_floats (word >> 16 & 255) * (1 / 255.0f));

  return (Paint){
    under.red * through + to_floats (word >> 11 & 31) * (opacity * (1 / 31.0f)),
    under.green * through +
        to_floats (word >> 5 & 63) * (opacity * (1 / 63.0f)),
    under.blue * through + to_floats (word & 31) * (opacity * (1 / 31.0f)),
    1 - (1 - under.alpha) * through,
  };
}

/* The angle of a vector from the right towards the bottom, in turns from 0 to
 * 1, within a quarter of a degree. */
INLINE Floats
direction (Floats x, Floats y)
{
  Floats across = MAX (x, -x), down = MAX (y, -y);
  Floats slope = MIN (across, down) / (MAX (across, down) + 1e-20f);
  Floats turns = slope * (0.16845f - 0.04345f * slope);

  turns = down > across ? 0.25f - turns : turns;
  turns = x < 0 ? 0.5f - turns : turns;
  return y < 0 ? 1 - turns : turns;
}

/* The Middlebury colour wheel, whose 55 steps reach yellow at 15, green at 21,
 * cyan at 25, blue at 36 and magenta at 49. */
INLINE Paint
wheel (Floats turns, Floats alpha)
{
  Floats at = turns * 55;
  Floats red = MAX ((21 - at) * (1 / 6.0f), (at - 36) * (1 / 13.0f));
  Floats green = MIN (at * (1 / 15.0f), (36 - at) * (1 / 11.0f));
  Floats blue = MIN ((at - 21) * (1 / 4.0f), (55 - at) * (1 / 6.0f));

  return (Paint){ saturate (red) * alpha, saturate (green) * alpha,
    saturate (blue) * alpha, alpha };
}

/* The vector at a pixel of the frame, or 0 outside the field. */
INLINE float2
sample_field (IN_PLANE (flow), Field field, float2 pixel)
{
  float2 at = scale_point (field.to_grid, pixel);
  float2 last = convert_float2 (field.size - 1);

  if (!(at.x >= -0.5f && at.y >= -0.5f && at.x <= last.x + 0.5f &&
          at.y <= last.y + 0.5f))
    return 0;

  at = CLAMP (at, (float2) 0, last);

  int2 low = convert_int2 (at), high = MIN (low + 1, field.size - 1);
  float2 part = at - convert_float2 (low);
  __global const float2 *above = ROW (const float2, flow, low.y);
  __global const float2 *below = ROW (const float2, flow, high.y);
  float2 top = above[low.x] + (above[high.x] - above[low.x]) * part.x;
  float2 bottom = below[low.x] + (below[high.x] - below[low.x]) * part.x;

  return top + (bottom - top) * part.y;
}
