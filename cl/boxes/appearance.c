/* SPDX-License-Identifier: MIT */
/* A template and a colour model, after Bertinetto and others, "Staple:
 * Complementary Learners for Real-Time Tracking" (CVPR 2016), and Possegger and
 * others, "In Defense of Color-Based Model-Free Tracking" (CVPR 2015).
 *
 * With F and B the histograms of the box and of its surroundings, a colour c
 * belongs to the object by p(c) = F(c) / (F(c) + B(c)). The object lies at the
 * shift s of the window W that minimises
 *
 *   D(s) / mean D  -  COLOR_WEIGHT mean_k p(W(i + s))  +  PULL |s|^2
 *   D(s) = sum_i k(i) p(T(i)) |W(i + s) - T(i)|
 *
 * where T is the template and k falls from the box's middle to its corners. The
 * first term is precise, and ignores the background that a box always holds.
 * The second does not mind if the object bends. */
#include "appearance.h"

#include <string.h>

#define CELLS CLV_BOX_CELLS
/* The largest shift, in cells, which is also where the box starts in a window.
 */
#define REACH 8
G_STATIC_ASSERT (CELLS + 2 * REACH == CLV_WINDOW_CELLS);
#define SHIFTS (2 * REACH + 1)

/* Chroma spans fewer levels than luma, and changes less with the light. */
#define CHROMA_WEIGHT 2
#define COLOR_WEIGHT 0.5
/* At the largest shift. It settles ties in favour of the prediction. */
#define PULL 0.1
/* The share of the template that each frame replaces. */
#define LEARNING_RATE 0.15F
/* The object is not there unless D is below this share of its mean. */
#define VISIBLE 0.7
/* Above this share it may be partly hidden, and the template would learn what
 * hides it. */
#define CLEAR 0.35
/* The sum of a template's weights. */
#define TOTAL_WEIGHT 8192

/* What one search works with, as small integers that compilers vectorise. */
typedef struct
{
  const ClvWindow *window;
  guint8 template[3][CELLS][CELLS];
  gint16 weights[CELLS][CELLS], centrality[CELLS][CELLS];
  guint8 belonging[CLV_WINDOW_CELLS][CLV_WINDOW_CELLS];
  /* For each shift: D, which is negative until it is known, and the sum of k p.
   */
  int difference[SHIFTS][SHIFTS], support[SHIFTS][SHIFTS];
  double mean_difference, full_support;
} Search;

static inline int
color_index (int y, int u, int v)
{
  return (y >> 5) << 10 | (u >> 3) << 5 | v >> 3;
}

static inline int
color_at (const ClvWindow *window, int x, int y)
{
  return color_index (
      window->cells[0][y][x], window->cells[1][y][x], window->cells[2][y][x]);
}

/* k, from 255 in the middle of the box to nearly 0 in its corners. */
static inline int
centrality (int x, int y)
{
  int dx = 2 * x + 1 - CELLS, dy = 2 * y + 1 - CELLS;

  return 255 - 255 * (dx * dx + dy * dy) / (2 * CELLS * CELLS);
}

static inline gboolean
is_in_box (int x, int y)
{
  return MIN (x, y) >= REACH && MAX (x, y) < REACH + CELLS;
}

void
clv_appearance_learn (ClvAppearance *appearance, const ClvWindow *window)
{
  /* Outside the box, and inside. */
  g_autofree float (*counts)[2] =
      g_malloc0_n (CLV_APPEARANCE_COLORS, sizeof *counts);
  float totals[2] = { 0, 0 };

  for (int y = 0; y < CLV_WINDOW_CELLS; y++) {
    for (int x = 0; x < CLV_WINDOW_CELLS; x++) {
      int inside = is_in_box (x, y);
      float weight = inside ? centrality (x - REACH, y - REACH) : 1;

      counts[color_at (window, x, y)][inside] += weight;
      totals[inside] += weight;
      for (int c = 0; c < 3 && inside; c++)
        appearance->template[c][y - REACH][x - REACH] = window->cells[c][y][x];
    }
  }

  /* A colour that is in neither may as well be the object's as not. */
  memset (appearance->belonging, 128, sizeof appearance->belonging);
  for (int i = 0; i < CLV_WINDOW_CELLS * CLV_WINDOW_CELLS; i++) {
    int color = color_at (window, i % CLV_WINDOW_CELLS, i / CLV_WINDOW_CELLS);
    float outside = counts[color][0] / totals[0],
          inside = counts[color][1] / totals[1];

    appearance->belonging[color] =
        1 + (int) (254 * inside / (inside + outside));
  }
}

static void
prepare (
    Search *search, const ClvAppearance *appearance, const ClvWindow *window)
{
  int weights[CELLS][CELLS], total = 0;

  search->window = window;
  search->full_support = 0;
  memset (search->difference, -1, sizeof search->difference);
  for (int y = 0; y < CELLS; y++) {
    for (int x = 0; x < CELLS; x++) {
      int cell[3];

      for (int c = 0; c < 3; c++)
        search->template[c][y][x] = cell[c] =
            (int) (appearance->template[c][y][x] + 0.5F);
      search->centrality[y][x] = centrality (x, y);
      search->full_support += 255 * centrality (x, y);
      weights[y][x] = centrality (x, y) *
          appearance->belonging[color_index (cell[0], cell[1], cell[2])];
      total += weights[y][x];
    }
  }

  float scale = (float) TOTAL_WEIGHT / total;

  for (int y = 0; y < CELLS; y++) {
    for (int x = 0; x < CELLS; x++)
      search->weights[y][x] = (gint16) (weights[y][x] * scale + 0.5F);
  }
  for (int y = 0; y < CLV_WINDOW_CELLS; y++) {
    for (int x = 0; x < CLV_WINDOW_CELLS; x++)
      search->belonging[y][x] = appearance->belonging[color_at (window, x, y)];
  }
}

static inline guint8
distance (guint8 a, guint8 b)
{
  return MAX (a, b) - MIN (a, b);
}

/* Works out D with the box's corner at cell (@left, @top), once. */
static int
compare (Search *search, int left, int top)
{
  int difference = 0, support = 0;

  if (search->difference[top][left] >= 0)
    return search->difference[top][left];

  for (int y = 0; y < CELLS; y++) {
    const guint8 *luma = &search->window->cells[0][top + y][left];
    const guint8 *u = &search->window->cells[1][top + y][left];
    const guint8 *v = &search->window->cells[2][top + y][left];
    const guint8 *belonging = &search->belonging[top + y][left];

    for (int x = 0; x < CELLS; x++) {
      gint16 apart = distance (luma[x], search->template[0][y][x]) +
          CHROMA_WEIGHT *
              (distance (u[x], search->template[1][y][x]) +
                  distance (v[x], search->template[2][y][x]));

      difference += apart * search->weights[y][x];
      support += (gint16) belonging[x] * search->centrality[y][x];
    }
  }
  search->support[top][left] = support;
  return search->difference[top][left] = difference;
}

static double
get_cost (Search *search, int left, int top)
{
  int dx = left - REACH, dy = top - REACH;
  double difference = compare (search, left, top) / search->mean_difference;

  return difference -
      COLOR_WEIGHT * search->support[top][left] / search->full_support +
      PULL * (dx * dx + dy * dy) / (REACH * REACH);
}

/* Moves @best to the cheapest of the shifts within @radius of it, @step apart.
 */
static void
descend (Search *search, int best[2], int radius, int step)
{
  const int centre[2] = { best[0], best[1] };
  double least = get_cost (search, best[0], best[1]);

  for (int y = MAX (centre[1] - radius, 0);
       y <= MIN (centre[1] + radius, SHIFTS - 1); y += step) {
    for (int x = MAX (centre[0] - radius, 0);
         x <= MIN (centre[0] + radius, SHIFTS - 1); x += step) {
      double cost = get_cost (search, x, y);

      if (cost < least) {
        least = cost;
        best[0] = x;
        best[1] = y;
      }
    }
  }
}

/* Where between the cells along @axis the cost is least. A sum of absolute
 * differences falls to its least value in a V. */
static double
refine (Search *search, const int best[2], int axis)
{
  int dx = axis == 0, dy = axis == 1;

  if (best[axis] == 0 || best[axis] == SHIFTS - 1)
    return best[axis];

  double before = get_cost (search, best[0] - dx, best[1] - dy);
  double after = get_cost (search, best[0] + dx, best[1] + dy);
  double slope = MAX (before, after) - get_cost (search, best[0], best[1]);

  return best[axis] +
      (slope > 0 ? CLAMP ((before - after) / (2 * slope), -0.5, 0.5) : 0);
}

/* Blends in the box whose corner is at @corner, between the window's cells. */
static void
adapt (
    ClvAppearance *appearance, const ClvWindow *window, const double corner[2])
{
  int left = MIN ((int) corner[0], SHIFTS - 2),
      top = MIN ((int) corner[1], SHIFTS - 2);
  float across = corner[0] - left, down = corner[1] - top;

  for (int c = 0; c < 3; c++) {
    for (int y = 0; y < CELLS; y++) {
      const guint8 *upper = &window->cells[c][top + y][left];
      const guint8 *lower = &window->cells[c][top + y + 1][left];
      float *row = appearance->template[c][y];

      for (int x = 0; x < CELLS; x++) {
        float above = upper[x] + across * (upper[x + 1] - upper[x]);
        float below = lower[x] + across * (lower[x + 1] - lower[x]);

        row[x] += LEARNING_RATE * (above + down * (below - above) - row[x]);
      }
    }
  }
}

gboolean
clv_appearance_find (
    ClvAppearance *appearance, const ClvWindow *window, double shift[2])
{
  int best[2] = { REACH, REACH };
  double sum = 0;
  Search search;

  prepare (&search, appearance, window);
  for (int y = 0; y < SHIFTS; y += 2) {
    for (int x = 0; x < SHIFTS; x += 2)
      sum += compare (&search, x, y);
  }
  /* One level more, so that a plain window has a mean to divide by. */
  search.mean_difference = sum / ((REACH + 1) * (REACH + 1)) + TOTAL_WEIGHT;
  descend (&search, best, REACH, 2);
  descend (&search, best, 1, 1);

  double share = compare (&search, best[0], best[1]) / search.mean_difference;

  if (share > VISIBLE)
    return FALSE;

  const double corner[2] = { refine (&search, best, 0),
    refine (&search, best, 1) };

  if (share < CLEAR)
    adapt (appearance, window, corner);
  for (int axis = 0; axis < 2; axis++)
    shift[axis] = (corner[axis] - REACH) / CELLS;
  return TRUE;
}
