/* SPDX-License-Identifier: MIT */
#include "pyramid.h"

#include "cl/frame/format.h"

#include "level.cl.h"
#include "pyramid-cpu.cl.h"
#include "pyramid-gpu.cl.h"
#include "pyramid-mali.cl.h"
#include "pyramid.cl.h"

/* The gpu variant's work-groups: their items, and the side of their squares. */
#define GROUP_SIZE 256
#define TILE 32

/* The rows of the smaller level that one work-item makes. */
static int
band_of (const ClvQueue *queue)
{
  return queue->variant == CLV_VARIANT_CPU ? 16 : 1;
}

void
clv_pyramid_builder_start (ClvPyramidBuilder *builder)
{
  static const char *const traversals[CLV_N_VARIANTS] = { pyramid_cpu_cl,
    pyramid_gpu_cl, pyramid_mali_cl };
  ClvQueue *queue = builder->queue;

  if (!builder->program)
    builder->program = clv_program_new (queue,
        CLV_SOURCES (level_cl, pyramid_cl, traversals[queue->variant]),
        "-DBAND=%d -DMAX_WIDTH=%d -DGROUP_SIZE=%d -DTILE=%d", band_of (queue),
        CLV_MAX_SIDE, GROUP_SIZE, TILE);
}

void
clv_pyramid_builder_clear (ClvPyramidBuilder *builder)
{
  builder->halve = NULL;
  g_clear_pointer (&builder->program, clv_program_free);
}

ClvPlane
clv_pyramid_level (const ClvPyramid *pyramid, int index)
{
  ClvPlane level = { pyramid->pixels.mem, CLV_PYRAMID_MARGIN, .pixel_size = 1 };

  for (int i = 0; i <= index; i++) {
    level.offset += level.stride * level.height;
    level.width = clv_div_up (pyramid->width, 1 << i);
    level.height = clv_div_up (pyramid->height, 1 << i);
    level.stride =
        clv_round_up (level.width, CLV_PYRAMID_MARGIN) + 2 * CLV_PYRAMID_MARGIN;
  }
  return level;
}

gsize
clv_pyramid_size (int width, int height)
{
  ClvPyramid shape = { .width = width, .height = height };

  return clv_pyramid_level (&shape, CLV_PYRAMID_MAX_LEVELS).offset -
      CLV_PYRAMID_MARGIN;
}

/* No plane for a level that is not in use. */
static ClvPlane
optional_level (const ClvPyramid *pyramid, int index)
{
  return index < pyramid->levels ? clv_pyramid_level (pyramid, index)
                                 : (ClvPlane){ 0 };
}

void
clv_pyramid_build (ClvPyramidBuilder *builder, ClvPyramid *pyramid,
    const ClvPlane *picture, int levels)
{
  ClvQueue *queue = builder->queue;
  gboolean cpu = queue->variant == CLV_VARIANT_CPU;
  gboolean tiled = queue->variant == CLV_VARIANT_GPU;

  clv_pyramid_builder_start (builder);
  if (!builder->halve)
    builder->halve = tiled
        ? clv_program_kernel (builder->program, "halve", GROUP_SIZE, 1)
        : clv_program_kernel (
              builder->program, "halve", cpu ? 1 : 32, cpu ? 1 : 4);

  pyramid->width = picture->width;
  pyramid->height = picture->height;
  pyramid->levels = levels;
  clv_array_ensure (queue, &pyramid->pixels,
      clv_pyramid_size (picture->width, picture->height));

  /* The first launch also makes level 0, so it runs even for one level. */
  for (int i = 1; i < MAX (levels, 2); i += tiled ? 3 : 1) {
    ClvPlane below = clv_pyramid_level (pyramid, i - 1);
    ClvPlane level = clv_pyramid_level (pyramid, i);
    ClvPlane copy = i == 1 ? below : (ClvPlane){ 0 };
    const ClvPlane *source = i == 1 ? picture : &below;

    if (tiled) {
      ClvPlane second = optional_level (pyramid, i + 1);
      ClvPlane third = optional_level (pyramid, i + 2);

      clv_launch_groups (builder->halve, clv_div_up (level.width, TILE),
          clv_div_up (level.height, TILE), CLV_IN (source), CLV_OUT (&copy),
          CLV_OUT (&level), CLV_INT (below.width), CLV_INT (below.height),
          CLV_OUT (&second), CLV_OUT (&third));
    } else {
      clv_launch (builder->halve, cpu ? 1 : clv_div_up (level.width, 4),
          clv_div_up (level.height, band_of (queue)), CLV_IN (source),
          CLV_OUT (&copy), CLV_OUT (&level), CLV_INT (below.width),
          CLV_INT (below.height));
    }
  }
}
