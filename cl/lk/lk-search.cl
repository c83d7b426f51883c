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
#define SHARED GROUP_MEMORY
#define IS_LEADER (get_local_id (0) == 0)
#endif

typedef struct
{
  int width, height, levels;
  /* The fine window is the one that the robust method weights. */
  int window, fine_window, iterations;
  float epsilon, min_eigenvalue, fb_threshold;
  int predict_velocity;
  int anchor_side, anchor_size, group_memory; /* bytes */
} Settings;

/* A Mali reads them from shared memory where they are used. As the kernel's
 * argument, they would take up registers from its start to its end. */
#ifdef VARIANT_MALI
typedef __global const Settings *SettingsPointer;
#else
typedef const Settings *SettingsPointer;
#endif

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
  /* For the robust method, 1 less the windows' correlation. */
  float misfit;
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
  /* The robust method's anchors. A new track has no old one. */
  __global const void *old_anchor;
  __global void *new_anchor;
  /* How it moved into the previous frame. */
  float2 motion;
  /* Whether the application has given the first estimate. */
  int guided;
  /* See RELOAD(). */
  volatile int zero;
  /* Where it was, and where the next search starts, in the frame's pixels. */
  float2 start, estimate;
  /* What is known of it in this frame so far. */
  Match match;
  /* How far the searches have got. Each method has its own stages. */
  int stage, level;
  Search search;
} Job;

/* The same pointer, but one that the compiler cannot tell to be the same. Mesa
 * works out a 64-bit address for each field in global memory, and would keep
 * them all from one use to the next, in more registers than a Mali has. */
#ifdef VARIANT_MALI
#define RELOAD(pointer, job) ((pointer) + (job)->zero)
#else
#define RELOAD(pointer, job) (pointer)
#endif

#define STAGE_DONE (-1)

/* The total of the sum at @place, and that with the next as a vector. */
INLINE float
total (SHARED const float4 *totals, int place)
{
  float4 four = totals[place / 4];

  return place % 4 == 0 ? four.x
      : place % 4 == 1  ? four.y
      : place % 4 == 2  ? four.z
                        : four.w;
}

INLINE float2
total_pair (SHARED const float4 *totals, int place)
{
  return (float2) (total (totals, place), total (totals, place + 1));
}

INLINE float3
total_triple (SHARED const float4 *totals, int place)
{
  return (float3) (total_pair (totals, place), total (totals, place + 2));
}

INLINE Level
frame_level (SettingsPointer settings, __global const uchar *pyramid, int index)
{
  return pyramid_level (
      pyramid, (int2) (settings->width, settings->height), index);
}

/* Moves the search to @position. A window that has left the picture is put at
 * the origin instead, so that the round that follows can still read it. */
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
begin_search (SettingsPointer settings, SHARED Job *job, bool back, int size)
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
  s->misfit = 2;
  /* It is so long that the first step cannot be taken for its opposite. */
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

/* Moves the search by @step, and ends it if the step is within epsilon. If the
 * step undoes the one before, the search ends half way between the two. */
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
  s->steps_left = (arrived | swinging) ? 0 : s->steps_left - 1;
}

/* The status of a track whose search forward gave @match. */
INLINE uint
forward_status (SettingsPointer settings, Match match)
{
  float2 last_pixel = (float2) (settings->width - 1, settings->height - 1);

  return in_frame (match.position, last_pixel) ? match.status
                                               : CLV_TRACK_LEFT_FRAME;
}

/* The status of a track whose search back gave @match. */
INLINE uint
backward_status (SettingsPointer settings, float2 start, Match match)
{
  bool returned = match.status == CLV_TRACK_TRACKED &&
      squared_length (match.position - start) <=
          settings->fb_threshold * settings->fb_threshold;

  return returned ? CLV_TRACK_TRACKED : CLV_TRACK_MISMATCH;
}
