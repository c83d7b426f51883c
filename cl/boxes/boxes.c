/* SPDX-License-Identifier: MIT */
/* An object goes from one frame to the next in two steps. The point tracks in
 * its box predict where it is, as in Kalal and others, "Forward-Backward Error:
 * Automatic Detection of Tracking Failures" (ICPR 2010):
 *
 *   scale = median |q_i - q_j| / |p_i - p_j|
 *   shift = median (q_i - c - scale (p_i - c))
 *
 * for tracks from p to q, and the box's centre c. Then its appearance
 * (appearance.c) corrects the shift. With few tracks, or while it is hidden, it
 * keeps its speed instead.
 *
 * A run of the detector is matched with where the objects were in its frame.
 * They are then followed again from there, through small copies of the frames
 * since. All boxes in this file are in the pixels of those copies. */
#include "boxes.h"

#include "appearance.h"

#include "cl/resize/resize.h"
#include "cl/runtime/parallel.h"
#include "cl/tracker/tracker.h"

#include <math.h>
#include <stdlib.h>

/* How many tracks it takes to outvote those on the background in a box. */
#define TRACKS_FOR_SHIFT 5
#define TRACKS_FOR_SCALE 8
#define MAX_SCALE_STEP 1.1
/* The share of an object's speed that each frame replaces. */
#define SPEED_RATE 0.5
/* An object that has been hidden for more frames than this is lost. */
#define MAX_HIDDEN 30
/* Finding fewer takes less time than waking a thread for them. */
#define OBJECTS_PER_THREAD 3

typedef struct
{
  ClvTarget public;
  ClvAppearance appearance;
  double speed[2];
  gint64 detected;
  int detector, hidden;
  gboolean confirmed;
  /* Where it was in each frame of the history. */
  ClvBox path[];
} Object;

/* One frame of the history. */
typedef struct
{
  ClvFrame picture;
  /* The ClvTracks that were followed into it. */
  GArray *tracks;
} Past;

struct _ClvBoxes
{
  ClvQueue *queue;
  ClvResize *resize;
  ClvTracker *tracker;
  ClvWindows *windows;
  GPtrArray *objects;
  int last_id;

  /* Of the frames, and of their copies. */
  int width, height;
  ClvFrame small;
  /* Frame n is at n % n_slots, here and in each path. */
  Past past[CLV_BOXES_MAX_HISTORY + 1];
  int n_slots;
  /* The latest frame and that of the last run, counted from the reset, or -1.
   */
  gint64 now, last_run[CLV_BOXES_DETECTORS];
};

#define BOX_AT(boxes, object, frame) \
  ((object)->path[(frame) % (boxes)->n_slots])

static void
object_free (gpointer object)
{
  g_bytes_unref (((Object *) object)->public.details);
  g_free (object);
}

ClvBoxes *
clv_boxes_new (ClvQueue *queue)
{
  ClvBoxes *boxes = g_new (ClvBoxes, 1);

  *boxes = (ClvBoxes){ queue, clv_resize_new (queue), clv_tracker_new (queue),
    clv_windows_new (queue), g_ptr_array_new_with_free_func (object_free) };
  return boxes;
}

void
clv_boxes_free (ClvBoxes *boxes)
{
  for (guint i = 0; i < G_N_ELEMENTS (boxes->past); i++) {
    clv_plane_clear (boxes->queue, &boxes->past[i].picture.planes[0]);
    clv_plane_clear (boxes->queue, &boxes->past[i].picture.planes[1]);
    g_clear_pointer (&boxes->past[i].tracks, g_array_unref);
  }
  g_ptr_array_unref (boxes->objects);
  clv_windows_free (boxes->windows);
  clv_tracker_free (boxes->tracker);
  clv_resize_free (boxes->resize);
  g_free (boxes);
}

void
clv_boxes_reset (ClvBoxes *boxes)
{
  g_ptr_array_set_size (boxes->objects, 0);
  clv_tracker_reset (boxes->tracker);
  boxes->now = -1;
  for (int i = 0; i < CLV_BOXES_DETECTORS; i++)
    boxes->last_run[i] = -1;
}

static ClvFrame
small_layout (int width, int height)
{
  ClvFrame grey = clv_tracker_layout (width, height);

  return clv_frame_layout (clv_format_find ("NV12"), grey.width, grey.height);
}

ClvFootprint
clv_boxes_footprint (const ClvBoxesParams *params, int width, int height)
{
  ClvFrame small = small_layout (width, height);
  ClvFootprint footprint = clv_tracker_footprint (small.width, small.height);

  clv_footprint_add (&footprint, params->history + 1,
      clv_plane_size (small.width, small.height, 1) * 3 / 2);
  clv_footprint_add (&footprint, 1, CLV_MAX_BOXES * sizeof (ClvWindow));
  return footprint;
}

static int
compare_floats (const void *a, const void *b)
{
  return (*(const float *) a > *(const float *) b) -
      (*(const float *) a < *(const float *) b);
}

static double
median (float *values, int count)
{
  qsort (values, count, sizeof *values, compare_floats);
  return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

/* Each track is paired with the one half the list on. */
static double
find_scale (const ClvTrack *const *tracks, int count, float *values)
{
  for (int i = 0; i < count; i++) {
    const ClvTrack *a = tracks[i], *b = tracks[(i + count / 2) % count];

    values[i] = hypotf (a->x - b->x, a->y - b->y) /
        MAX (hypotf (a->prev_x - b->prev_x, a->prev_y - b->prev_y), 1);
  }

  double scale = median (values, count);
  return CLAMP (scale, 1 / MAX_SCALE_STEP, MAX_SCALE_STEP);
}

/* Moves @box as the @tracks that start in it move, if there are enough. */
static gboolean
move_with_tracks (ClvBox *box, const GArray *tracks)
{
  g_autofree const ClvTrack **inside =
      g_new (const ClvTrack *, tracks->len + 1);
  g_autofree float *values = g_new (float, tracks->len + 1);
  /* Tracks count from the middle of the first pixel. */
  double left = box->x - 0.5, top = box->y - 0.5;
  int count = 0;

  for (guint i = 0; i < tracks->len; i++) {
    const ClvTrack *track = &g_array_index (tracks, ClvTrack, i);

    if (track->prev_x > left && track->prev_x < left + box->width &&
        track->prev_y > top && track->prev_y < top + box->height)
      inside[count++] = track;
  }
  if (count < TRACKS_FOR_SHIFT)
    return FALSE;

  double scale =
      count >= TRACKS_FOR_SCALE ? find_scale (inside, count, values) : 1;

  for (int i = 0; i < count; i++)
    values[i] = inside[i]->x - left - scale * (inside[i]->prev_x - left);
  box->x += median (values, count);
  for (int i = 0; i < count; i++)
    values[i] = inside[i]->y - top - scale * (inside[i]->prev_y - top);
  box->y += median (values, count);
  box->width *= scale;
  box->height *= scale;
  return TRUE;
}

static ClvBox
coast (ClvBox box, const double speed[2])
{
  return (ClvBox){ box.x + speed[0], box.y + speed[1], box.width, box.height };
}

static void
middle_shift (ClvBox from, ClvBox to, double shift[2])
{
  shift[0] = to.x + to.width / 2 - (from.x + from.width / 2);
  shift[1] = to.y + to.height / 2 - (from.y + from.height / 2);
}

/* Some objects on their way from the frame before @frame into that one. */
typedef struct
{
  const ClvBoxes *boxes;
  Object **objects;
  gint64 frame;
  /* For each: where it is expected, and the picture around that. */
  ClvBox predicted[CLV_MAX_BOXES];
  const ClvWindow *windows;
} Step;

static void
correct (gpointer data, int i)
{
  const Step *step = data;
  Object *object = step->objects[i];
  ClvBox before = BOX_AT (step->boxes, object, step->frame - 1);
  ClvBox box = step->predicted[i];
  double shift[2];

  if (step->windows &&
      clv_appearance_find (&object->appearance, &step->windows[i], shift)) {
    box.x += shift[0] * box.width;
    box.y += shift[1] * box.height;
    middle_shift (before, box, shift);
    for (int axis = 0; axis < 2; axis++)
      object->speed[axis] += SPEED_RATE * (shift[axis] - object->speed[axis]);
    object->hidden = 0;
  } else {
    box = coast (before, object->speed);
    object->hidden++;
  }
  BOX_AT (step->boxes, object, step->frame) = box;
}

/* Takes @objects from the frame before @frame into that one. */
static void
follow (ClvBoxes *boxes, Object **objects, int count, gint64 frame)
{
  const Past *past = &boxes->past[frame % boxes->n_slots];
  Step step = { boxes, objects, frame };

  /* The tracks in a hidden object's box are on whatever hides it. */
  for (int i = 0; i < count; i++) {
    ClvBox *box = &step.predicted[i];

    *box = BOX_AT (boxes, objects[i], frame - 1);
    if (objects[i]->hidden > 0 || !move_with_tracks (box, past->tracks))
      *box = coast (*box, objects[i]->speed);
  }
  step.windows =
      clv_windows_read (boxes->windows, &past->picture, step.predicted, count);
  clv_parallel_for (count, count / OBJECTS_PER_THREAD, correct, &step);
}

/* Ends the objects that have left, are lost, or are older than @max_age. */
static void
retire (ClvBoxes *boxes, int max_age)
{
  const ClvFrame *small = &boxes->small;

  for (guint i = boxes->objects->len; i-- > 0;) {
    const Object *object = boxes->objects->pdata[i];
    ClvBox box = BOX_AT (boxes, object, boxes->now);
    double x = box.x + box.width / 2, y = box.y + box.height / 2;

    if (x < 0 || x > small->width || y < 0 || y > small->height ||
        box.width > 2 * small->width || box.height > 2 * small->height ||
        object->hidden > MAX_HIDDEN || boxes->now - object->detected > max_age)
      g_ptr_array_remove_index (boxes->objects, i);
  }
}

/* Makes @in the latest frame of the history. */
static void
record (ClvBoxes *boxes, const ClvBoxesParams *params, const ClvFrame *in)
{
  Past *past = &boxes->past[++boxes->now % boxes->n_slots];
  ClvResizeParams shrink = { CLV_RESIZE_AREA, .from = { params->matrix },
    .to = { params->matrix } };
  ClvFrame picture = boxes->small;
  int count;

  for (int p = 0; p < picture.format->n_planes; p++) {
    const ClvPlane *shape = &boxes->small.planes[p];

    clv_plane_ensure (boxes->queue, &past->picture.planes[p], shape->width,
        shape->height, shape->pixel_size);
    picture.planes[p] = past->picture.planes[p];
  }
  past->picture = picture;
  clv_resize_run (boxes->resize, &shrink, in, &picture);
  clv_tracker_run (boxes->tracker, &picture.planes[0]);

  const ClvTrack *tracks = clv_tracker_read (boxes->tracker, &count);

  if (!past->tracks)
    past->tracks = g_array_new (FALSE, FALSE, sizeof *tracks);
  g_array_set_size (past->tracks, 0);
  for (int i = 0; i < count; i++) {
    if (tracks[i].status == CLV_TRACK_TRACKED)
      g_array_append_val (past->tracks, tracks[i]);
  }
}

void
clv_boxes_advance (
    ClvBoxes *boxes, const ClvBoxesParams *params, const ClvFrame *in)
{
  if (boxes->width != in->width || boxes->height != in->height ||
      boxes->n_slots != params->history + 1) {
    clv_boxes_reset (boxes);
    boxes->width = in->width;
    boxes->height = in->height;
    boxes->small = small_layout (in->width, in->height);
    boxes->n_slots = params->history + 1;
  }
  record (boxes, params, in);
  follow (boxes, (Object **) boxes->objects->pdata, (int) boxes->objects->len,
      boxes->now);
  retire (boxes, params->max_age);
}

/* The part of @box within @width by @height, scaled by @to_width / @width and
 * likewise down. Its size is not positive, or is NaN, if there is none. */
static ClvBox
cut_and_scale (ClvBox box, int width, int height, int to_width, int to_height)
{
  double scale_x = (double) to_width / width,
         scale_y = (double) to_height / height;
  double left = box.x < 0 ? 0 : box.x, top = box.y < 0 ? 0 : box.y;
  double right = box.x + box.width, bottom = box.y + box.height;

  return (ClvBox){ left * scale_x, top * scale_y,
    ((right > width ? width : right) - left) * scale_x,
    ((bottom > height ? height : bottom) - top) * scale_y };
}

/* Above 0 if two boxes can be the same object, and more the likelier that is.
 * It is their intersection over union, and a little for being near at all. */
static double
get_likeness (ClvBox a, ClvBox b)
{
  double across = MIN (a.x + a.width, b.x + b.width) - MAX (a.x, b.x);
  double down = MIN (a.y + a.height, b.y + b.height) - MAX (a.y, b.y);
  double shared = MAX (across, 0) * MAX (down, 0), shift[2];

  middle_shift (a, b, shift);
  shift[0] /= (a.width + b.width) / 2;
  shift[1] /= (a.height + b.height) / 2;

  double nearness = 1 - sqrt (shift[0] * shift[0] + shift[1] * shift[1]) / 1.5;

  return shared / (a.width * a.height + b.width * b.height - shared) +
      0.1 * nearness;
}

typedef struct
{
  double likeness;
  guint object, detection;
} Pair;

static gint
likeliest_first (gconstpointer a, gconstpointer b)
{
  double first = ((const Pair *) a)->likeness,
         second = ((const Pair *) b)->likeness;

  return (first < second) - (first > second);
}

/* Sets @matches[i] to the object that detection i is, or leaves it NULL. */
static void
associate (ClvBoxes *boxes, int detector, const GArray *detections,
    gint64 frame, Object **matches)
{
  g_autoptr (GArray) pairs = g_array_new (FALSE, FALSE, sizeof (Pair));

  for (guint i = 0; i < boxes->objects->len; i++) {
    Object *object = boxes->objects->pdata[i];

    if (object->detector != detector)
      continue;
    object->confirmed = FALSE;
    for (guint k = 0; k < detections->len; k++) {
      const ClvTarget *detection = &g_array_index (detections, ClvTarget, k);
      Pair pair = {
        get_likeness (BOX_AT (boxes, object, frame), detection->box), i, k
      };

      if (detection->label == object->public.label && pair.likeness > 0)
        g_array_append_val (pairs, pair);
    }
  }

  g_array_sort (pairs, likeliest_first);
  for (guint i = 0; i < pairs->len; i++) {
    Pair pair = g_array_index (pairs, Pair, i);
    Object *object = boxes->objects->pdata[pair.object];

    if (!object->confirmed && !matches[pair.detection]) {
      object->confirmed = TRUE;
      matches[pair.detection] = object;
    }
  }
}

/* A new object, or NULL if there is no room. One that is only waiting to return
 * gives way to it. */
static Object *
start_object (ClvBoxes *boxes)
{
  GPtrArray *objects = boxes->objects;

  for (guint i = 0; i < objects->len && objects->len == CLV_MAX_BOXES; i++) {
    if (!((Object *) objects->pdata[i])->confirmed)
      g_ptr_array_remove_index (objects, i);
  }
  if (objects->len == CLV_MAX_BOXES)
    return NULL;

  Object *object =
      g_malloc0 (sizeof *object + boxes->n_slots * sizeof (ClvBox));

  boxes->last_id = boxes->last_id % G_MAXINT + 1;
  object->public.id = boxes->last_id;
  object->confirmed = TRUE;
  g_ptr_array_add (objects, object);
  return object;
}

/* The detections that have at least a pixel in the frame, in the copy's pixels.
 */
static GArray *
select_detections (
    const ClvBoxes *boxes, const ClvTarget *detections, int count)
{
  GArray *usable = g_array_new (FALSE, FALSE, sizeof *detections);
  int width = boxes->width, height = boxes->height;

  for (int i = 0; i < count; i++) {
    ClvTarget detection = detections[i];
    ClvBox cut = cut_and_scale (detection.box, width, height, width, height);

    detection.box = cut_and_scale (
        cut, width, height, boxes->small.width, boxes->small.height);
    if (cut.width >= 1 && cut.height >= 1)
      g_array_append_val (usable, detection);
  }
  return usable;
}

gboolean
clv_boxes_add_run (
    ClvBoxes *boxes, int detector, int age, const ClvTarget *all, int count)
{
  gint64 frame = boxes->now - age;

  g_return_val_if_fail (age >= 0 && age < boxes->n_slots && frame >= 0, TRUE);
  if (frame < boxes->last_run[detector])
    return TRUE;

  g_autoptr (GArray) detections = select_detections (boxes, all, count);
  g_autofree Object **objects = g_new0 (Object *, detections->len + 1);
  ClvBox places[CLV_MAX_BOXES] = { 0 };
  int n_taken = 0;

  boxes->last_run[detector] = frame;
  associate (boxes, detector, detections, frame, objects);
  for (guint i = 0; i < detections->len; i++) {
    const ClvTarget *detection = &g_array_index (detections, ClvTarget, i);
    Object *object = objects[i] ? objects[i] : start_object (boxes);

    if (!object)
      continue;
    g_bytes_unref (object->public.details);
    object->public.details =
        detection->details ? g_bytes_ref (detection->details) : NULL;
    object->public.label = detection->label;
    object->detector = detector;
    object->detected = frame;
    object->hidden = 0;
    BOX_AT (boxes, object, frame) = places[n_taken] = detection->box;
    objects[n_taken++] = object;
  }

  const ClvWindow *windows = clv_windows_read (boxes->windows,
      &boxes->past[frame % boxes->n_slots].picture, places, n_taken);

  for (int i = 0; windows && i < n_taken; i++)
    clv_appearance_learn (&objects[i]->appearance, &windows[i]);
  while (frame++ < boxes->now)
    follow (boxes, objects, n_taken, frame);
  retire (boxes, G_MAXINT);
  return n_taken == (int) detections->len;
}

int
clv_boxes_list (const ClvBoxes *boxes, ClvTarget objects[CLV_MAX_BOXES])
{
  int count = 0;

  for (guint i = 0; i < boxes->objects->len; i++) {
    const Object *object = boxes->objects->pdata[i];

    if (!object->confirmed)
      continue;
    objects[count] = object->public;
    objects[count++].box = cut_and_scale (BOX_AT (boxes, object, boxes->now),
        boxes->small.width, boxes->small.height, boxes->width, boxes->height);
  }
  return count;
}
