/* SPDX-License-Identifier: MIT */
/* The detector's objects, by flood fill on a byte for each pixel. */
#include "detect.h"

#include "cl/detect/constants.h"

typedef struct
{
  ClvGrid grid;
  guint32 *bits;
  const guint32 *areas;
  int n_zones, n_pixels;
} Job;

static gboolean
test (const Job *job, const guint32 *bits, int plane, int i)
{
  return reference_bit (
      job->grid, bits, plane, i % job->grid.width, i / job->grid.width);
}

static void
mark (const Job *job, int plane, int i, gboolean value)
{
  reference_set_bit (job->grid, job->bits, plane, i % job->grid.width,
      i / job->grid.width, value);
}

/* Whether any pixel within @radius of pixel @i has @value. */
static gboolean
is_near (const Job *job, const guint8 *pixels, int i, int radius, int value)
{
  int width = job->grid.width, x = i % width, y = i / width;

  for (int v = MAX (y - radius, 0); v <= y + radius; v++) {
    for (int u = MAX (x - radius, 0); u <= x + radius; u++) {
      if (u < width && v < job->grid.height && pixels[v * width + u] == value)
        return TRUE;
    }
  }
  return FALSE;
}

/* Returns the pixels of @value that are joined to @start, which it marks as
 * visited. */
static GArray *
flood (const Job *job, const guint8 *pixels, int *visited, int start, int value)
{
  GArray *found = g_array_new (FALSE, FALSE, sizeof (int));
  int width = job->grid.width;

  visited[start] = TRUE;
  g_array_append_val (found, start);
  for (guint k = 0; k < found->len; k++) {
    int i = g_array_index (found, int, k);
    int near[] = { i % width > 0 ? i - 1 : -1, (i + 1) % width ? i + 1 : -1,
      i - width, i + width };

    for (int n = 0; n < 4; n++) {
      int j = near[n];

      if (j >= 0 && j < job->n_pixels && !visited[j] && pixels[j] == value) {
        visited[j] = TRUE;
        g_array_append_val (found, j);
      }
    }
  }
  return found;
}

static guint8 *
close_gaps (const Job *job)
{
  g_autofree guint8 *differs = g_malloc0 (job->n_pixels);
  g_autofree guint8 *widened = g_malloc0 (job->n_pixels);
  guint8 *closed = g_malloc0 (job->n_pixels);

  for (int i = 0; i < job->n_pixels; i++)
    differs[i] = test (job, job->bits, CLV_BITS_DIFFERS, i) &&
        test (job, job->areas, 0, i);
  for (int i = 0; i < job->n_pixels; i++)
    widened[i] = is_near (job, differs, i, CLV_CLOSING, 1);
  for (int i = 0; i < job->n_pixels; i++)
    closed[i] = !is_near (job, widened, i, CLV_CLOSING, 0);
  return closed;
}

/* What is known of the region that owns a pixel. */
typedef struct
{
  /* The region's first pixel, plus 1; or 0 for none. */
  int owner;
  int area, last_row;
  gboolean counts, moves;
} Region;

static gboolean
has_enough (const Job *job, GArray *pixels, int plane, float share, float root)
{
  float count = 0, area = (float) pixels->len;

  for (guint k = 0; k < pixels->len; k++)
    count +=
        (float) test (job, job->bits, plane, g_array_index (pixels, int, k));
  return count >= share * area || count * count >= root * root * area;
}

static Region
judge (const Job *job, GArray *pixels)
{
  Region region = { g_array_index (pixels, int, 0) + 1, (int) pixels->len };

  for (guint k = 0; k < pixels->len; k++)
    region.last_row =
        MAX (region.last_row, g_array_index (pixels, int, k) / job->grid.width);
  region.counts = region.area >= CLV_MIN_REGION &&
      has_enough (
          job, pixels, CLV_BITS_STRIKING, STRIKING_SHARE, STRIKING_OUTLINE);
  region.moves = region.counts &&
      has_enough (
          job, pixels, CLV_BITS_CHANGING, CHANGING_SHARE, CHANGING_OUTLINE);
  return region;
}

/* A region, inside or outside, that starts to the right of an owned pixel and
 * does not reach the edge belongs to the same owner. */
static Region *
find_regions (const Job *job)
{
  g_autofree guint8 *closed = close_gaps (job);
  g_autofree int *visited = g_new0 (int, job->n_pixels);
  Region *regions = g_new0 (Region, job->n_pixels);
  int width = job->grid.width;

  for (int i = 0; i < job->n_pixels; i++) {
    if (visited[i])
      continue;

    g_autoptr (GArray) pixels = flood (job, closed, visited, i, closed[i]);
    Region region = i % width > 0 ? regions[i - 1] : (Region){ 0 };

    for (guint k = 0; k < pixels->len && !closed[i]; k++) {
      int j = g_array_index (pixels, int, k);

      if (j < width || j >= job->n_pixels - width || (j + 1) % width < 2)
        region = (Region){ 0 };
    }
    if (closed[i] && !region.owner)
      region = judge (job, pixels);
    for (guint k = 0; k < pixels->len; k++)
      regions[g_array_index (pixels, int, k)] = region;
  }
  return regions;
}

static void
trim (const Job *job, const Region *regions)
{
  g_autofree guint8 *any = g_malloc0 (job->n_pixels);
  g_autofree guint8 *kept = g_malloc0 (job->n_pixels);
  int width = job->grid.width;

  for (int i = 0; i < job->n_pixels; i++) {
    any[i] = regions[i].counts;
    kept[i] = regions[i].moves;
  }
  for (int i = job->n_pixels - 1; i >= 0; i--) {
    const Region *region = &regions[i];
    int rim =
        1 + (region->area >= MEDIUM_REGION) + (region->area >= LARGE_REGION);
    int height = region->last_row - (region->owner - 1) / width;
    int above_ground = region->last_row - i / width;
    gboolean is_shadow = (float) above_ground < GROUND_SHARE * (float) height &&
        test (job, job->bits, CLV_BITS_SHADED, i) &&
        !(i + width < job->n_pixels &&
            test (job, job->bits, CLV_BITS_MOVING, i + width));

    mark (job, CLV_BITS_COVERED, i, is_near (job, any, i, 1, 1));
    mark (job, CLV_BITS_STOPPED, i, any[i] && !kept[i]);
    mark (job, CLV_BITS_MOVING, i,
        !is_near (job, kept, i, rim, 0) && !is_shadow &&
            test (job, job->areas, 0, i));
  }
}

static void
add_pixel (const Job *job, ClvObject *object, int i)
{
  int x = i % job->grid.width, y = i / job->grid.width;

  if (object->area++ == 0)
    *object = (ClvObject){ x, y, .area = 1 };
  object->left = MIN (object->left, x);
  object->right = MAX (object->right, x + 1);
  object->bottom = y + 1;
  for (int zone = 0; zone < job->n_zones; zone++)
    object->zones |= (guint32) test (job, job->areas, 1 + zone, i) << zone;
}

GArray *
reference_objects (ClvGrid grid, guint32 *bits, const guint32 *areas,
    int n_zones, int min_area)
{
  Job job = { grid, bits, areas, n_zones, grid.width * grid.height };
  g_autofree Region *regions = find_regions (&job);
  g_autofree ClvObject *objects = g_new0 (ClvObject, job.n_pixels + 1);
  GArray *list = g_array_new (FALSE, FALSE, sizeof (ClvObject));

  trim (&job, regions);
  for (int i = 0; i < job.n_pixels; i++) {
    if (test (&job, bits, CLV_BITS_MOVING, i))
      add_pixel (&job, &objects[regions[i].owner], i);
  }
  for (int i = 0; i < job.n_pixels; i++) {
    const ClvObject *object = &objects[regions[i].owner];

    if (object->area < MAX (min_area, 1) || (n_zones > 0 && !object->zones))
      mark (&job, CLV_BITS_MOVING, i, FALSE);
    else if (regions[i].owner == i + 1)
      g_array_append_vals (list, object, 1);
  }
  return list;
}
