/* SPDX-License-Identifier: MIT */
/* The change of coordinates that kernels can apply to a result as they read it:
 * x * scale_x + offset_x, and y likewise. Vectors take only the scale. */
#pragma once

#ifdef __OPENCL_VERSION__
INLINE float2
scale_point (float4 scaling, float2 point)
{
  return point * scaling.xy + scaling.zw;
}
#else
/* A float4 to kernels. */
typedef struct
{
  float scale_x, scale_y;
  float offset_x, offset_y;
} ClvScaling;

#define CLV_SCALING_IDENTITY ((ClvScaling){ 1, 1, 0, 0 })
#endif
