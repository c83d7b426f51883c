/* SPDX-License-Identifier: MIT */
#include "tvl1-pair.h"

#include "tests/support/support.h"

#include <math.h>
#include <string.h>

void
pair_clear (Pair *pair)
{
  picture_free (pair->first);
  picture_free (pair->second);
}

Pair
pair_of (const Texture *texture, int width, int height, View motion)
{
  Picture *first =
      scene_picture_new ("GRAY8", width, height, texture, (View){ 0 });

  return (Pair){ first,
    scene_picture_new ("GRAY8", width, height, texture, motion), motion };
}

Pair
pair_new (int width, int height, View motion)
{
  g_autofree Texture *texture =
      texture_new (96, 80, 2, test_random_int (0, 1 << 30));

  return pair_of (texture, width, height, motion);
}

Picture *
push (ClvQueue *queue, ClvTvl1 *tvl1, const ClvTvl1Params *params,
    Picture *picture)
{
  const ClvPlane *luma = picture_upload (picture, queue)->planes;
  ClvPlane field = clv_tvl1_field_shape (params, luma->width, luma->height);
  Picture *out = NULL;

  if (clv_tvl1_has_previous (tvl1, luma->width, luma->height)) {
    /* A row of guard bytes, the field, room for a confidence, and a guard. */
    out = picture_new ("GRAY8", field.stride, 2 * field.height + 2);
    memset (out->data, 0xff, out->size);
    field.mem = picture_upload (out, queue)->planes[0].mem;
    field.offset = field.stride;
  }
  clv_tvl1_run (tvl1, params, luma, out ? &field : NULL);
  g_assert_no_error (queue->error);
  test_finish (queue);
  if (!out)
    return NULL;

  picture_download (out, queue);
  gsize end =
      field.offset + clv_tvl1_field_size (params, luma->width, luma->height);

  for (gsize i = 0; i < out->size; i++) {
    if (i < (gsize) field.offset || i >= end)
      g_assert_cmpint (out->data[i], ==, 0xff);
  }
  return out;
}

const float *
vectors (const Picture *field)
{
  return (const float *) picture_row (field, 0, 1);
}

int
count_vectors (const Picture *field)
{
  return field->frame.width / (2 * (int) sizeof (float)) *
      (field->frame.height / 2 - 1);
}

const float *
confidences (const Picture *field)
{
  return vectors (field) + 2 * count_vectors (field);
}

Picture *
flow_of (ClvQueue *queue, const ClvTvl1Params *params, const Pair *pair)
{
  g_autoptr (ClvTvl1) tvl1 = clv_tvl1_new (queue);

  g_assert_null (push (queue, tvl1, params, pair->first));
  return push (queue, tvl1, params, pair->second);
}

gboolean
same_bytes (const Picture *a, const Picture *b)
{
  return a->size == b->size && memcmp (a->data, b->data, a->size) == 0;
}

double
endpoint_error (const Picture *field, const Pair *pair)
{
  const ClvFrame *frame = &pair->first->frame;
  int rows = field->frame.height / 2 - 1,
      columns = count_vectors (field) / rows, n = 0;
  double sum = 0;

  for (int i = 0; i < rows * columns; i++) {
    div_t cell = div (i, columns);
    double x = (cell.rem + 0.5) * frame->width / columns - 0.5;
    double y = (cell.quot + 0.5) * frame->height / rows - 0.5;
    double to_x = x, to_y = y;

    scene_follow (pair->first, (View){ 0 }, pair->motion, &to_x, &to_y);
    if (to_x >= 0 && to_x <= frame->width - 1 && to_y >= 0 &&
        to_y <= frame->height - 1) {
      sum += hypot (x + vectors (field)[2 * i] - to_x,
          y + vectors (field)[2 * i + 1] - to_y);
      n++;
    }
  }
  return sum / n;
}
