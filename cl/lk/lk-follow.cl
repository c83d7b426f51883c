/* SPDX-License-Identifier: MIT */
/* The robust method's searches for one track. */

/* Misfits above which the coarsest level is searched again, a track ends, and
 * the view is no longer that of an anchor. The last is on top of twice the
 * misfit with the previous frame. */
#define RETRY_MISFIT 0.1f
#define MAX_MISFIT 0.25f
#define ANCHOR_MISFIT 0.05f
/* The coarsest level of the search back. */
#define BACK_LEVEL 2
/* A small window finds a fair match in any picture, even after a cut. So where
 * that level's misfit is above the first, the match must be below the second.
 */
#define CONTEXT_MISFIT 0.5f
#define SURE_MISFIT 0.02f
/* An anchor that holds is found at once, and near by. It corrects a track
 * gradually, so that the motion between two frames stays true. */
#define ANCHOR_ITERATIONS 3
#define ANCHOR_REACH 1.5f
#define ANCHOR_PULL 0.25f

/* An anchor is the pixels around a track in an earlier frame, after the track's
 * position among them, which is negative if there is none. Matching it keeps
 * errors from adding up frame by frame.
 *
 * A track has two. The first is never replaced, as a view often comes back. The
 * second stands in while it does not, and is renewed as the view changes. */
typedef struct
{
  Level level;
  float2 position;
} Anchor;

/* Without a stored one, the previous frame serves. */
INLINE Anchor
load_anchor (const Settings *settings, Job job, int index)
{
  Anchor anchor = { frame_level (settings, job.previous, 0), job.start };

  if (job.old_anchors) {
    __global const uchar *record =
        job.old_anchors + index * settings->anchor_size;
    float2 position = *(__global const float2 *) record;
    int2 size = (int2) (settings->anchor_stride, settings->fine_window + 3);

    if (position.x >= 0)
      anchor = (Anchor){ { record + sizeof (float2), size.x, size }, position };
  }
  return anchor;
}

/* Stores none unless @wanted and wholly on the picture. */
INLINE void
store_anchor (const Settings *settings, Job job, int index, bool wanted)
{
  Anchor anchor = load_anchor (settings, job, index);
  __global uchar *record = job.new_anchors + index * settings->anchor_size;
  Window window = window_at (anchor.position, settings->fine_window);
  int2 first = window.corner - 1;
  int side = settings->fine_window + 3, stride = settings->anchor_stride;

  wanted = wanted && window_within (anchor.level, window, 1, 2);
  first.x &= -4;
  if (get_local_id (0) == 0)
    *(__global float2 *) record =
        wanted ? anchor.position - convert_float2 (first) : (float2) -1;

  for (int y = get_local_id (0); wanted && y < side; y += GROUP_SIZE) {
    __global const uchar *from =
        anchor.level.pixels + (first.y + y) * anchor.level.stride + first.x;
    __global uchar *to = record + sizeof (float2) + y * stride;

    for (int x = 0; x < stride; x += 4)
      *(__global uint *) (to + x) = *(__global const uint *) (from + x);
  }
}

/* The searches, in order. They share one loop, so that the kernel holds one
 * copy of search(). */
typedef enum
{
  LEG_FORWARD,
  LEG_RETRY,
  LEG_BACK,
  LEG_FIRST_ANCHOR,
  LEG_SECOND_ANCHOR,
  LEG_DONE,
} Leg;

typedef struct
{
  Leg leg;
  /* The level to search, but one more for the wide search of a lone level. */
  int pass;
  /* Where the next search starts, in the frame's pixels. */
  float2 estimate;
  Match match;
  bool second_holds;
} Progress;

INLINE int
first_pass (const Settings *settings)
{
  return MAX (settings->levels - 1, 1);
}

INLINE int
first_pass_back (const Settings *settings)
{
  return MIN (first_pass (settings), BACK_LEVEL);
}

INLINE Search
next_search (const Settings *settings, Job job, const Progress *p, int level)
{
  bool back = p->leg == LEG_BACK;
  float scale = 1 << level;
  /* Only the searches that give the position need to be exact. */
  Search s = { frame_level (settings, back ? job.current : job.previous, level),
    frame_level (settings, back ? job.previous : job.current, level),
    (back ? p->match.position : job.start) / scale, p->estimate / scale,
    p->pass > 1 || p->pass == first_pass (settings) ? SEARCH_WIDE : SEARCH_FINE,
    settings->iterations, (p->pass > 0 || back ? 10 : 1) * settings->epsilon };

  if (p->leg == LEG_RETRY) {
    s.kind = SEARCH_PLAIN;
  } else if (p->leg >= LEG_FIRST_ANCHOR) {
    Anchor anchor = load_anchor (settings, job, p->leg - LEG_FIRST_ANCHOR);

    s.from = anchor.level;
    s.point = anchor.position;
    s.iterations = MIN (s.iterations, ANCHOR_ITERATIONS);
  }
  return s;
}

/* Takes in what an anchor's search @found. */
INLINE void
pull_to_anchor (const Settings *settings, Progress *p, Match found)
{
  float2 shift = found.position - p->match.position;
  float distance = sqrt (squared_length (shift));

  if (found.status != TRACK_TRACKED || distance > ANCHOR_REACH ||
      found.misfit > 2 * p->match.misfit + ANCHOR_MISFIT) {
    p->leg++;
    return;
  }
  p->match.position += shift * (ANCHOR_PULL / MAX (distance, ANCHOR_PULL));
  p->match.status = forward_status (settings, p->match);
  p->second_holds = p->leg == LEG_SECOND_ANCHOR;
  p->leg = LEG_DONE;
}

/* Takes in what a search between the frames @found. */
INLINE void
advance (const Settings *settings, Job job, Progress *p, Match found)
{
  if (p->leg == LEG_FORWARD && p->pass == first_pass (settings) &&
      found.misfit > RETRY_MISFIT) {
    p->match = found;
    p->match.status = TRACK_TRACKED;
    p->leg = LEG_RETRY;
  } else if (p->leg == LEG_BACK && p->pass == first_pass_back (settings) &&
      found.misfit > CONTEXT_MISFIT && p->match.misfit > SURE_MISFIT) {
    p->match.status = TRACK_MISMATCH;
  } else if (p->pass > 0) {
    bool worse = p->leg == LEG_RETRY && found.misfit >= p->match.misfit;

    p->estimate = worse ? p->match.position : found.position;
    p->leg = p->leg == LEG_BACK ? LEG_BACK : LEG_FORWARD;
    p->pass--;
  } else {
    if (found.status == TRACK_TRACKED && found.misfit > MAX_MISFIT)
      found.status = TRACK_MISMATCH;
    if (p->leg == LEG_FORWARD)
      p->match = found;
    p->match.status = p->leg == LEG_FORWARD
        ? forward_status (settings, found)
        : backward_status (settings, job, found);

    if (p->leg == LEG_FORWARD && settings->fb_threshold > 0) {
      /* The coarse levels lead away from a false start, and a true one need
       * not be found a second time. */
      p->leg = LEG_BACK;
      p->pass = first_pass_back (settings);
      p->estimate = job.start;
    } else {
      p->leg = job.old_anchors ? LEG_FIRST_ANCHOR : LEG_DONE;
      p->estimate = p->match.position;
    }
  }
}

/* Searches forward from the estimate in @match, back, and for the anchors. */
INLINE Match
follow (Scratch scratch, const Settings *settings, Job job, Match match)
{
  Progress p = { LEG_FORWARD, first_pass (settings), match.position, match };

  while (p.leg != LEG_DONE && p.match.status == TRACK_TRACKED) {
    int level = MIN (p.pass, settings->levels - 1);
    Match found =
        search (scratch, settings, next_search (settings, job, &p, level));

    found.position *= 1 << level;
    if (p.leg >= LEG_FIRST_ANCHOR)
      pull_to_anchor (settings, &p, found);
    else
      advance (settings, job, &p, found);
  }

  for (int i = 0; i < 2; i++)
    store_anchor (settings, job, i, i == 0 || p.second_holds);
  return p.match;
}
