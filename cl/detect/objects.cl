/* SPDX-License-Identifier: MIT */
/* Makes objects of the pixels that differ, as objects.c describes. It is one
 * work-group, whose items share out the work and meet between the steps. */
#include "cl/detect/constants.h"
#include "cl/detect/grid.h"

/* On a CPU the group is one work-item, which needs no atomic operations. */
#ifdef VARIANT_CPU
#define shared_read(p) (*(p))
#define shared_add(p, value) (*(p) += (value))
#define shared_or(p, value) (*(p) |= (value))
#define shared_max(p, value) (*(p) = MAX (*(p), value))

INLINE int
shared_min (__global int *p, int value)
{
  int old = *p;

  *p = MIN (old, value);
  return old;
}
#else
#define shared_read(p) atomic_or (p, 0)
#define shared_add atomic_add
#define shared_or atomic_or
#define shared_max atomic_max
#define shared_min atomic_min
#endif

enum
{
  WIDENED = CLV_BITS_SCRATCH,
  CLOSED,
  /* What moves, with its shadow. */
  TRIMMED,
  /* The regions that move or have stopped, and those that move. */
  ANY,
  KEPT,
  /* The lowest part of each region, and the regions from a size on. */
  GROUND,
  MEDIUM,
  LARGE,
};

typedef struct
{
  __global uint *bits;
  /* A plane of the pixels that are not ignored, and one for each zone. */
  __global const uint *areas;
  __global ClvRun *runs;
  __global ClvListHeader *list;
  ClvGrid grid;
  int n_zones, min_area;
} Job;

#define BITS(plane, y) (job.bits + CLV_BITS_INDEX (job.grid, plane, y))
#define AREA(plane, y) (job.areas + CLV_BITS_INDEX (job.grid, plane, y))
#define N_WORDS (job.grid.width / 32)
#define FIRST_RUN(y) ((y) *CLV_MAX_RUNS (job.grid))

/* Rows of runs are as long as it takes to reach the last column. */
#define FOR_RUNS(i, y) \
  for (int i = FIRST_RUN (y); \
       i == FIRST_RUN (y) || job.runs[i - 1].end < job.grid.width; i++)
#define IS_INSIDE(i, y) ((i - FIRST_RUN (y)) & 1)
#define FOR_WORDS(w, run) \
  for (int w = (run)->start >> 5; 32 * w < (run)->end; w++)

/* The bits of word @w that lie in @run. */
INLINE uint
span (__global const ClvRun *run, int w)
{
  return ~0u << MAX (run->start - 32 * w, 0) &
      ~0u >> MAX (32 * w + 32 - run->end, 0);
}

INLINE int
lowest_bit (uint word)
{
  return 31 - (int) clz (word & (0 - word));
}

INLINE uint
merge_rows (Job job, int plane, int y, int w, int radius, uint flip)
{
  uint word = 0;

  for (int row = y - radius; row <= y + radius; row++)
    word |= BITS (plane, CLAMP (row, 0, job.grid.height - 1))[w] ^ flip;
  return word;
}

/* Word @w of a plane after dilation by a square, or erosion if @flip is ~0. */
INLINE uint
morph (Job job, int plane, int y, int w, int radius, uint flip)
{
  uint middle = merge_rows (job, plane, y, w, radius, flip), word = middle;

  if (middle == ~0u)
    return word ^ flip;

  uint left = w > 0 ? merge_rows (job, plane, y, w - 1, radius, flip) : 0;
  uint right =
      w < N_WORDS - 1 ? merge_rows (job, plane, y, w + 1, radius, flip) : 0;

  for (int k = 1; k <= radius; k++)
    word |= middle << k | left >> (32 - k) | middle >> k | right << (32 - k);
  return word ^ flip;
}

/* Takes out what is ignored, and clears the planes that runs are painted into.
 */
INLINE void
prepare (Job job, int y, int w)
{
  BITS (CLV_BITS_DIFFERS, y)[w] &= AREA (0, y)[w];
  for (int plane = ANY; plane <= LARGE; plane++)
    BITS (plane, y)[w] = 0;
  BITS (CLV_BITS_STOPPED, y)[w] = 0;
}

INLINE void
widen (Job job, int y, int w)
{
  BITS (WIDENED, y)[w] = morph (job, CLV_BITS_DIFFERS, y, w, CLV_CLOSING, 0);
}

INLINE void
narrow (Job job, int y, int w)
{
  BITS (CLOSED, y)[w] = morph (job, WIDENED, y, w, CLV_CLOSING, ~0u);
}

INLINE void
start_run (Job job, int i, int start, int end)
{
  ClvRun run = { start, end, i, -1, 0, 0, 0, 0, 0,
    { INT_MAX, INT_MAX, 0, 0, 0, 0 } };

  job.runs[i] = run;
}

INLINE void
find_runs (Job job, int y)
{
  int i = FIRST_RUN (y), start = 0;
  uint carry = 0;

  for (int w = 0; w < N_WORDS; w++) {
    uint word = BITS (CLOSED, y)[w];

    for (uint edges = word ^ (word << 1 | carry); edges; edges &= edges - 1) {
      int end = 32 * w + lowest_bit (edges);

      start_run (job, i++, start, end);
      start = end;
    }
    carry = word >> 31;
  }
  start_run (job, i, start, job.grid.width);
}

/* The first run of a region. Parents only ever fall, so paths can be halved
 * while other work-items walk them. */
INLINE int
find_root (Job job, int i)
{
  for (int parent; (parent = shared_read (&job.runs[i].parent)) != i;) {
    int grandparent = shared_read (&job.runs[parent].parent);

    shared_min (&job.runs[i].parent, grandparent);
    i = grandparent;
  }
  return i;
}

INLINE void
unite (Job job, int a, int b)
{
  for (;;) {
    a = find_root (job, a);
    b = find_root (job, b);

    int first = MIN (a, b), last = MAX (a, b);

    /* If another work-item gave @last a parent meanwhile, that is joined next.
     */
    a = first;
    b = shared_min (&job.runs[last].parent, first);
    if (b == last)
      return;
  }
}

/* Joins the runs to those of their kind that they touch in the row above. */
INLINE void
join_rows (Job job, int y)
{
  int i = FIRST_RUN (y), above = FIRST_RUN (y - 1);

  while (y > 0) {
    int end = job.runs[i].end, end_above = job.runs[above].end;

    if (IS_INSIDE (i, y) == IS_INSIDE (above, y - 1))
      unite (job, i, above);
    if (MIN (end, end_above) == job.grid.width)
      break;
    i += end <= end_above;
    above += end_above <= end;
  }
}

INLINE void
sum_regions (Job job, int y)
{
  FOR_RUNS (i, y) {
    __global ClvRun *run = job.runs + i;
    int root = find_root (job, i), n_striking = 0, n_changing = 0;
    __global ClvRun *region = job.runs + root;

    shared_min (&run->parent, root);
    if (!IS_INSIDE (i, y)) {
      if (y == 0 || y == job.grid.height - 1 || run->start == 0 ||
          run->end == job.grid.width)
        shared_or (&region->touches_edge, 1);
      continue;
    }
    FOR_WORDS (w, run) {
      n_striking += popcount (BITS (CLV_BITS_STRIKING, y)[w] & span (run, w));
      n_changing += popcount (BITS (CLV_BITS_CHANGING, y)[w] & span (run, w));
    }
    shared_add (&region->area, run->end - run->start);
    shared_add (&region->n_striking, n_striking);
    shared_add (&region->n_changing, n_changing);
    shared_max (&region->last_row, y);
  }
}

/* Walks outwards from a run: the one before a region's first run lies in the
 * region around it. Only regions inside objects have an area. */
INLINE int
find_owner (Job job, int i)
{
  int owner = -1;

  for (i = job.runs[i].parent; !job.runs[i].touches_edge;
       i = job.runs[i - 1].parent) {
    if (job.runs[i].area > 0)
      owner = i;
  }
  return owner;
}

INLINE bool
has_enough (int count, int area, float share, float outline)
{
  return count >= share * area ||
      (float) count * count >= outline * outline * area;
}

/* Judges each run by the region that owns it, which fills the holes. */
INLINE void
paint_regions (Job job, int y)
{
  FOR_RUNS (i, y) {
    __global ClvRun *run = job.runs + i;
    int owner = find_owner (job, i);
    __global const ClvRun *region = job.runs + MAX (owner, 0);

    if (owner < 0 || region->area < CLV_MIN_REGION ||
        !has_enough (
            region->n_striking, region->area, STRIKING_SHARE, STRIKING_OUTLINE))
      continue;

    bool moves = has_enough (
        region->n_changing, region->area, CHANGING_SHARE, CHANGING_OUTLINE);
    int height = region->last_row - owner / CLV_MAX_RUNS (job.grid);
    bool is_low = region->last_row - y < GROUND_SHARE * height;

    run->owner = moves ? owner : -1;
    FOR_WORDS (w, run) {
      uint bits = span (run, w);

      BITS (ANY, y)[w] |= bits;
      BITS (moves ? KEPT : CLV_BITS_STOPPED, y)[w] |= bits;
      BITS (GROUND, y)[w] |= is_low ? bits : 0;
      BITS (MEDIUM, y)[w] |= region->area >= MEDIUM_REGION ? bits : 0;
      BITS (LARGE, y)[w] |= region->area >= LARGE_REGION ? bits : 0;
    }
  }
}

INLINE void
trim_rims (Job job, int y, int w)
{
  uint moving = BITS (KEPT, y)[w] & AREA (0, y)[w];

  if (moving)
    moving &= morph (job, KEPT, y, w, 1, ~0u) &
        (morph (job, KEPT, y, w, 2, ~0u) | ~BITS (MEDIUM, y)[w]) &
        (morph (job, KEPT, y, w, 3, ~0u) | ~BITS (LARGE, y)[w]);
  BITS (TRIMMED, y)[w] = moving;
  BITS (CLV_BITS_COVERED, y)[w] = morph (job, ANY, y, w, 1, 0);
  BITS (GROUND, y)[w] &= BITS (CLV_BITS_SHADED, y)[w];
}

/* A pixel is shadow if all is shaded ground from it down to its region's edge.
 */
INLINE void
trim_shadows (Job job, int y, int w)
{
  uint undecided = ~0u, moving = 0;

  for (int row = y; undecided && row < job.grid.height; row++) {
    undecided &= BITS (TRIMMED, row)[w];
    moving |= undecided & ~BITS (GROUND, row)[w];
    undecided &= ~moving;
  }
  BITS (CLV_BITS_MOVING, y)[w] = moving;
}

INLINE void
measure_objects (Job job, int y)
{
  FOR_RUNS (i, y) {
    __global const ClvRun *run = job.runs + i;
    int left = INT_MAX, right = 0, area = 0;
    uint zones = 0;

    if (run->owner < 0)
      continue;
    FOR_WORDS (w, run) {
      uint bits = BITS (CLV_BITS_MOVING, y)[w] & span (run, w);

      if (!bits)
        continue;
      left = MIN (left, 32 * w + lowest_bit (bits));
      right = 32 * w + 32 - (int) clz (bits);
      area += popcount (bits);
      for (int zone = 0; zone < job.n_zones; zone++)
        zones |= (uint) ((AREA (1 + zone, y)[w] & bits) != 0) << zone;
    }
    if (area == 0)
      continue;

    __global ClvObject *object = &job.runs[run->owner].object;

    shared_min (&object->left, left);
    shared_min (&object->top, y);
    shared_max (&object->right, right);
    shared_max (&object->bottom, y + 1);
    shared_add (&object->area, area);
    shared_or (&object->zones, zones);
  }
}

/* Lists the objects, in any order, and erases those that are not wanted. */
INLINE void
report_objects (Job job, int y)
{
  FOR_RUNS (i, y) {
    __global const ClvRun *run = job.runs + i;

    if (run->owner < 0)
      continue;

    __global const ClvObject *object = &job.runs[run->owner].object;

    if (object->area < job.min_area || (job.n_zones > 0 && !object->zones)) {
      FOR_WORDS (w, run)
        BITS (CLV_BITS_MOVING, y)[w] &= ~span (run, w);
    } else if (run->owner == i) {
      RECORDS (ClvObject, job.list)[atomic_inc (&job.list->count)] = *object;
    }
  }
}

/* Each calls @step for this work-item's share of the rows, or of their words,
 * and waits for the others. */
#define STEP_BY_ROWS(step) \
  for (int y = get_local_id (0); y < grid.height; y += get_local_size (0)) \
    step (job, y); \
  barrier (CLK_GLOBAL_MEM_FENCE)
#define STEP_BY_WORDS(step) \
  for (int i = get_local_id (0); i < N_WORDS * grid.height; \
       i += get_local_size (0)) \
    step (job, i / N_WORDS, i % N_WORDS); \
  barrier (CLK_GLOBAL_MEM_FENCE)

__kernel void
detect_objects (__global uint *bits, __global const uint *areas,
    __global ClvRun *runs, __global ClvListHeader *list, ClvGrid grid,
    int n_zones, int min_area)
{
  Job job = { bits, areas, runs, list, grid, n_zones, min_area };

  if (get_local_id (0) == 0)
    list->count = 0;
  STEP_BY_WORDS (prepare);
  STEP_BY_WORDS (widen);
  STEP_BY_WORDS (narrow);
  STEP_BY_ROWS (find_runs);
  STEP_BY_ROWS (join_rows);
  STEP_BY_ROWS (sum_regions);
  STEP_BY_ROWS (paint_regions);
  STEP_BY_WORDS (trim_rims);
  STEP_BY_WORDS (trim_shadows);
  STEP_BY_ROWS (measure_objects);
  STEP_BY_ROWS (report_objects);
}
