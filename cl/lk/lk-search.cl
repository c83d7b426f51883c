/* SPDX-License-Identifier: MIT */
/* What both methods know of a track and of its search on one level.
 *
 * A track is followed in rounds. In each, all its work-items measure() the
 * window, and then one of them, the leader, calls update() with the totals.
 * Only the leader writes to what is SHARED. */

#ifdef VARIANT_CPU
#define SHARED __private
#define IS_LEADER true
#else
#define SHARED __local
#define IS_LEADER (get_local_id (0) == 0)
#endif

typedef struct
{
  int width, height, levels;
  /* The fine window is the one that the robust method weights. */
  int window, fine_window, iterations;
  float epsilon, min_eigenvalue, fb_threshold;
  int predict_velocity;
  int anchor_stride, anchor_size; /* bytes */
} Settings;

typedef struct
{
  float2 position;
  float error;
  uint status;
} Match;

/* A search of @to for what @patch holds in @from. */
typedef struct
{
  Level from, to;
  Window patch, window;
  /* Where it stands, in the pixels of @to. */
  Match match;
  float2 last_step;
  float epsilon;
  int steps_left;
  /* Set for the first round, which also takes in the patch. */
  int fresh;
} Search;

/* One track being followed. */
typedef struct
{
  __global const uchar *previous, *current; /* pyramids */
  /* Robust method. The old ones are NULL if there are none. */
  __global const uchar *old_anchors;
  __global uchar *new_anchors;
  /* Where it was, and where the next search starts, in the frame's pixels. */
  float2 start, estimate;
  /* What is known of it in this frame so far. */
  Match match;
  /* How far the searches have got. Each method has its own legs. */
  int leg, level;
  Search search;
} Job;

#define LEG_DONE (-1)

INLINE Level
frame_level (const Settings *settings, __global const uchar *pyramid, int index)
{
  return pyramid_level (
      pyramid, (int2) (settings->width, settings->height), index);
}

/* Once the window has left the picture, it is put where it can still be read.
 */
INLINE void
move_window (SHARED Search *s, float2 position, int size)
{
  bool touches = window_touches (s->to, position, size);

  s->window = window_at (touches ? position : (float2) 0, size);
  s->match.position = position;
  s->match.status = touches ? CLV_TRACK_TRACKED : CLV_TRACK_LEFT_FRAME;
}

/* Starts a search between the frames, on the job's level and from its estimate.
 * Going @back, the patch is around the job's match. */
INLINE void
begin_search (const Settings *settings, SHARED Job *job, bool back, int size)
{
  SHARED Search *s = &job->search;
  float scale = 1.0f / (1 << job->level);

  s->from =
      frame_level (settings, back ? job->current : job->previous, job->level);
  s->to =
      frame_level (settings, back ? job->previous : job->current, job->level);
  s->patch =
      window_at ((back ? job->match.position : job->start) * scale, size);
  move_window (s, job->estimate * scale, size);
  s->match.error = 0;
  /* No first step can undo this one. */
  s->last_step = 1e15f;
  s->epsilon = settings->epsilon;
  s->steps_left = settings->iterations;
  s->fresh = true;
}

/* @g is (xx, xy, yy) of a symmetric matrix. */
INLINE float
determinant (float3 g)
{
  return g.x * g.z - g.y * g.y;
}

/* Whether gradients with the sums of products @g, over @area pixels, fix a
 * position. The scale is OpenCV's. */
INLINE bool
has_texture (float3 g, float area, float min_eigenvalue)
{
  float3 a = g * (1.0f / 1024);
  float spread = sqrt ((a.x - a.z) * (a.x - a.z) + 4 * a.y * a.y);

  return a.x + a.z - spread >= 2 * area * min_eigenvalue &&
      determinant (a) >= 1e-7f;
}

/* The step that solves g step = -b. */
INLINE float2
newton_step (float3 g, float2 b)
{
  return (float2) (g.y * b.y - g.z * b.x, g.y * b.x - g.x * b.y) /
      determinant (g);
}

/* A search has no steps left after a short one, or half way between two that
 * undo each other. */
INLINE void
take_step (SHARED Search *s, float2 step)
{
  float2 net = step + s->last_step;
  float epsilon = s->epsilon;
  bool arrived = epsilon > 0 && squared_length (step) <= epsilon * epsilon;
  bool swinging =
      epsilon > 0 && !arrived && net.x * net.x < 1e-4f && net.y * net.y < 1e-4f;

  move_window (
      s, s->match.position + (swinging ? 0.5f * step : step), s->window.size);
  s->last_step = step;
  s->steps_left = arrived || swinging ? 0 : s->steps_left - 1;
}

/* The status of a track whose search forward gave @match. */
INLINE uint
forward_status (const Settings *settings, Match match)
{
  float2 last_pixel = (float2) (settings->width - 1, settings->height - 1);

  return in_frame (match.position, last_pixel) ? match.status
                                               : CLV_TRACK_LEFT_FRAME;
}

/* The status of a track whose search back gave @match. */
INLINE uint
backward_status (const Settings *settings, float2 start, Match match)
{
  return match.status == CLV_TRACK_TRACKED &&
          squared_length (match.position - start) <=
              settings->fb_threshold * settings->fb_threshold
      ? CLV_TRACK_TRACKED
      : CLV_TRACK_MISMATCH;
}
