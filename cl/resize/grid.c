/* SPDX-License-Identifier: MIT */
#include "grid.h"

#define ALPHA 3

/* The component after the last that can share a grid with @first. */
static int
find_end (const ClvFormat *format, int first)
{
  const ClvComponent *components = format->components;
  int end = first + 1;

  while (end < format->n_components &&
      (end + 1 - first) * format->sample_size <= (int) sizeof (guint32) &&
      components[end].shift_x == components[first].shift_x &&
      components[end].shift_y == components[first].shift_y)
    end++;
  return end;
}

/* Where the channels fill the pixels of a plane, those are stored whole. In
 * packed 4:2:2 they lie between another grid's, and each is a target. */
static void
add_targets (ClvGrid *grid, const ClvFormat *format, int end)
{
  ClvConvertGrid *arguments = &grid->arguments;
  gboolean shared = format->n_planes == 1 && format->components[1].shift_x > 0;
  ClvConvertTarget *target = NULL;
  int position = 0;

  for (int c = grid->first_channel; c < end; c++) {
    const ClvComponent *component = &format->components[c];

    if (!target || shared || component->plane != component[-1].plane) {
      grid->target_planes[arguments->n_targets] = component->plane;
      target = &arguments->targets[arguments->n_targets++];
      *target =
          (ClvConvertTarget){ shared ? component->offset : 0, component->step,
            shared ? format->sample_size : component->step, position };
      position += 8 * target->size;
    }
    arguments->positions[c - grid->first_channel] = target->position +
        8 * (component->offset - target->offset) + format->padding_bits;
  }
}

/* The share that the input's component @source has in the output's @channel. */
static double
get_share (const ClvColorMatrix *colors, int source, int channel)
{
  if (source == ALPHA || channel == ALPHA)
    return source == channel;
  return colors->rows[channel][source];
}

/* Only components that have a share in some channel are read. */
static void
add_sources (ClvGrid *grid, const ClvFormat *from, const ClvColorMatrix *colors)
{
  ClvConvertGrid *arguments = &grid->arguments;

  for (int c = 0; c < from->n_components; c++) {
    const ClvComponent *component = &from->components[c];
    int index = arguments->n_sources;
    /* The chroma of a grey picture needs none, but a grid has one at least. */
    gboolean needed = index == 0 && c == from->n_components - 1;

    for (int i = 0; i < arguments->n_channels; i++) {
      double share = get_share (colors, c, grid->first_channel + i);

      arguments->shares[index].s[i] = (float) share / (1 << from->padding_bits);
      needed |= share != 0;
    }
    if (needed) {
      grid->source_components[index] = c;
      arguments->sources[arguments->n_sources++] =
          (ClvConvertSource){ component->offset, component->step,
            from->sample_size, from->big_endian };
    }
  }
}

int
clv_grids_describe (ClvGrid grids[CLV_MAX_GRIDS], const ClvFormat *from,
    const ClvFormat *to, const ClvColorMatrix *colors)
{
  int n_grids = 0;

  for (int first = 0; first < to->n_components; first = find_end (to, first)) {
    ClvGrid *grid = &grids[n_grids++];
    ClvConvertGrid *arguments = &grid->arguments;
    int end = find_end (to, first);

    *grid = (ClvGrid){ .first_channel = first };
    arguments->n_channels = end - first;
    arguments->max_level = (float) ((1 << to->depth) - 1);
    arguments->big_endian = to->big_endian;
    add_targets (grid, to, end);
    if (end > ALPHA && !(from->has_alpha && to->has_alpha))
      arguments->opaque = 255U << arguments->positions[--arguments->n_channels];

    /* The half makes truncation round. */
    for (int i = 0; i < arguments->n_channels; i++)
      arguments->constants.s[i] =
          0.5F + (first + i == ALPHA ? 0 : (float) colors->rows[first + i][3]);
    add_sources (grid, from, colors);
  }
  return n_grids;
}

guint32
clv_grid_pack (
    const ClvGrid *grid, const ClvFormat *format, const guint32 samples[4])
{
  int first = grid->first_channel;
  guint32 word = 0;

  for (int c = first; c < find_end (format, first); c++)
    word |= samples[c] << (grid->arguments.positions[c - first] -
                format->padding_bits);
  return word;
}
