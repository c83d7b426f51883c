/* SPDX-License-Identifier: MIT */
#include "picture.h"

#include "support.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define ALIGNMENT 16

typedef struct
{
  guint8 *start;
  gsize size;
} Pages;

static int
row_size (const ClvPlane *plane)
{
  return plane->width * plane->pixel_size;
}

static Picture *
lay_out (const char *name, int width, int height, gboolean random)
{
  const ClvFormat *format = clv_format_find (name);
  Picture *picture = g_new0 (Picture, 1);

  g_assert_nonnull (format);
  picture->frame = clv_frame_layout (format, width, height);

  int unit = 4;
  if (random)
    unit = test_random_int (0, 1) ? ALIGNMENT : format->sample_size;

  for (int p = 0; p < format->n_planes; p++) {
    ClvPlane *plane = &picture->frame.planes[p];

    plane->offset = clv_round_up ((int) picture->size, unit);
    plane->stride = clv_round_up (row_size (plane), unit);
    if (random) {
      plane->offset += unit * test_random_int (0, 7);
      plane->stride +=
          test_random_int (0, 2) ? unit * test_random_int (0, 5) : 0;
    }
    picture->size = plane->offset + (gsize) plane->stride * plane->height;
    if (random)
      picture->size -= plane->stride - row_size (plane);
  }
  picture->data = g_malloc0 (picture->size);
  return picture;
}

Picture *
picture_new (const char *format, int width, int height)
{
  return lay_out (format, width, height, FALSE);
}

Picture *
picture_new_random (const char *format, int width, int height)
{
  Picture *picture = lay_out (format, width, height, TRUE);

  for (gsize i = 0; i < picture->size; i++)
    picture->data[i] = test_random_int (0, 255);

  /* Levels in the low bits would otherwise nearly all be beyond white. */
  const ClvFormat *layout = picture->frame.format;
  int bits = layout->depth + layout->padding_bits;

  for (gsize i = 1; i < picture->size && bits % 8 != 0; i += 2)
    picture->data[i] &= (1 << bits % 8) - 1;
  return picture;
}

void
picture_free (Picture *picture)
{
  g_clear_pointer (&picture->mem, clReleaseMemObject);
  g_free (picture->data);
  g_free (picture);
}

int
picture_columns (const Picture *picture, int component)
{
  return clv_subsampled (picture->frame.width,
      picture->frame.format->components[component].shift_x);
}

int
picture_rows (const Picture *picture, int component)
{
  return clv_subsampled (picture->frame.height,
      picture->frame.format->components[component].shift_y);
}

guint8 *
picture_row (const Picture *picture, int plane, int y)
{
  const ClvPlane *layout = &picture->frame.planes[plane];

  return picture->data + layout->offset + (gsize) y * layout->stride;
}

static guint8 *
sample (const Picture *picture, int component, int x, int y)
{
  const ClvComponent *c = &picture->frame.format->components[component];

  return picture_row (picture, c->plane, y) + x * c->step + c->offset;
}

int
picture_get (const Picture *picture, int component, int x, int y)
{
  const ClvFormat *format = picture->frame.format;
  const guint8 *p = sample (picture, component, x, y);

  if (format->sample_size == 1)
    return p[0];
  return p[format->big_endian] | p[!format->big_endian] << 8;
}

void
picture_set (Picture *picture, int component, int x, int y, int value)
{
  const ClvFormat *format = picture->frame.format;
  guint8 *p = sample (picture, component, x, y);

  p[format->big_endian] = value;
  if (format->sample_size == 2)
    p[!format->big_endian] = value >> 8;
}

void
picture_copy_pixels (Picture *to, const Picture *from)
{
  for (int p = 0; p < to->frame.format->n_planes; p++) {
    const ClvPlane *plane = &to->frame.planes[p];

    for (int y = 0; y < plane->height; y++)
      memcpy (
          picture_row (to, p, y), picture_row (from, p, y), row_size (plane));
  }
}

void
picture_draw_stripes (Picture *picture)
{
  for (int p = 0; p < picture->frame.format->n_planes; p++) {
    const ClvPlane *plane = &picture->frame.planes[p];

    for (int y = 0; y < plane->height; y += 2)
      memset (picture_row (picture, p, y), 255, row_size (plane));
  }
}

static void CL_CALLBACK
unmap_pages (cl_mem mem, void *data)
{
  g_autofree Pages *pages = data;

  munmap (pages->start, pages->size);
}

/* A CPU device does not check bounds, but it does fault. */
static cl_mem
create_fenced (cl_context context, gsize size)
{
  gsize page = sysconf (_SC_PAGESIZE);
  Pages *pages = g_new (Pages, 1);

  pages->size = (size / page + 2) * page;
  pages->start = mmap (NULL, pages->size, PROT_READ | PROT_WRITE,
      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  g_assert_true (pages->start != MAP_FAILED);

  guint8 *fence = pages->start + pages->size - page;
  g_assert_cmpint (mprotect (fence, page, PROT_NONE), ==, 0);

  cl_mem mem = clCreateBuffer (context, CL_MEM_USE_HOST_PTR, size,
      fence - clv_round_up ((int) size, ALIGNMENT), NULL);
  clSetMemObjectDestructorCallback (mem, unmap_pages, pages);
  return mem;
}

const ClvFrame *
picture_upload (Picture *picture, ClvQueue *queue)
{
  cl_context context = queue->device->context;

  if (!picture->mem) {
    picture->mem = queue->device->is_cpu
        ? create_fenced (context, picture->size)
        : clCreateBuffer (context, 0, picture->size, NULL, NULL);
    for (int p = 0; p < picture->frame.format->n_planes; p++)
      picture->frame.planes[p].mem = picture->mem;
  }
  g_assert_cmpint (clEnqueueWriteBuffer (queue->handle, picture->mem, CL_TRUE,
                       0, picture->size, picture->data, 0, NULL, NULL),
      ==, CL_SUCCESS);
  return &picture->frame;
}

void
picture_download (Picture *picture, ClvQueue *queue)
{
  Picture device = *picture;

  device.data =
      test_download (queue, &(ClvArray){ picture->mem, picture->size });
  picture_copy_pixels (picture, &device);
  g_assert_cmpmem (picture->data, picture->size, device.data, picture->size);
  g_free (device.data);
}

int
picture_max_difference (const Picture *a, const Picture *b)
{
  const ClvFrame *frame = &a->frame;
  int worst = 0;

  for (int c = 0; c < frame->format->n_components; c++) {
    for (int y = 0; y < picture_rows (a, c); y++) {
      for (int x = 0; x < picture_columns (a, c); x++) {
        int difference = picture_get (a, c, x, y) - picture_get (b, c, x, y);

        worst = MAX (worst, abs (difference));
      }
    }
  }
  return worst;
}
