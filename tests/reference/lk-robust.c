/* SPDX-License-Identifier: MIT */
/* The robust method's searches for one track, as cl/lk/lk-follow.cl has them.
 */
#include "lk-search.h"

#include <math.h>

#define TRACKED CLV_TRACK_TRACKED

static const ReferenceMatrix identity = { 1, 0, 0, 1 };

typedef struct
{
  const ClvLkParams *params;
  const ReferencePyramid *from, *to;
  /* The track as it was in @from, and what it will keep. */
  const ReferenceTrack *track;
  ReferenceAnchor anchor;
  int top, first_pass;
  /* Of the attempt. */
  gboolean predicted, agreed, deforming;
  ReferenceMatrix deformation;
  /* Of the search for the anchor. */
  gboolean searched, renew;
  double drift_x, drift_y;
} Job;

static ReferenceMatrix
invert (ReferenceMatrix m)
{
  double det = m.xx * m.yy - m.xy * m.yx;

  return (ReferenceMatrix){ m.yy / det, -m.xy / det, -m.yx / det, m.xx / det };
}

static double
strain (ReferenceMatrix m)
{
  return hypot (hypot (m.xx - 1, m.xy), hypot (m.yx, m.yy - 1));
}

static double
distance (ReferenceMatch a, ReferenceMatch b)
{
  return hypot (a.x - b.x, a.y - b.y);
}

static ReferenceMatch
with_status (const Job *job, ReferenceMatch match, ClvTrackStatus status)
{
  match.status = reference_inside (job->to->levels[0], match.x, match.y)
      ? status
      : CLV_TRACK_LEFT_FRAME;
  return match;
}

static ReferenceBounds
whole (const Picture *picture)
{
  return (ReferenceBounds){ 0, 0, picture->frame.width, picture->frame.height };
}

/* One search from @match, in the pixels of level 0. It goes forward, or back
 * from @back. It is affine, from @shape, if that is given and the pass is fine.
 */
static ReferenceMatch
search (const Job *job, int pass, gboolean plain, const ReferenceMatch *back,
    ReferenceMatrix *shape, ReferenceMatch match)
{
  int level = MIN (pass, job->top);
  double scale = 1 << level;
  gboolean fine = pass <= 1 && pass < job->first_pass;
  const Picture *to = (back ? job->from : job->to)->levels[level];
  g_autofree Window *window = reference_window_new (job->params,
      plain      ? SEARCH_PLAIN
          : fine ? SEARCH_FINE
                 : SEARCH_WIDE,
      (back ? job->to : job->from)->levels[level],
      (back ? back->x : job->track->x) / scale,
      (back ? back->y : job->track->y) / scale);

  ClvLkParams params = *job->params;

  if (job->predicted)
    params.iterations = MIN (params.iterations, 8);
  match.x /= scale;
  match.y /= scale;
  match = fine && shape
      ? reference_affine (
            job->params, window, to, whole (to), match, shape, TRUE, 8)
      : reference_shift (&params, window, to, match,
            job->params->epsilon * (pass > 0 || back ? 10 : 1));
  match.x *= scale;
  match.y *= scale;
  return match;
}

/* Only the search on level 0 changes the job's deformation. */
static ReferenceMatch
search_forward (Job *job, int pass, ReferenceMatch match)
{
  ReferenceMatrix shape = job->deformation;

  match =
      search (job, pass, FALSE, NULL, job->deforming ? &shape : NULL, match);
  if (pass == 0)
    job->deformation = shape;
  return match;
}

static ReferenceMatch
descend_pyramid (Job *job)
{
  ReferenceMatch match = { job->track->x, job->track->y };
  ReferenceMatch steady = { match.x + job->track->dx,
    match.y + job->track->dy };

  for (int pass = job->first_pass; pass >= 0; pass--) {
    ReferenceMatch start = match;

    match = search_forward (job, pass, start);
    if (pass == job->first_pass && match.misfit > 0.1) {
      ReferenceMatch plain = search (job, pass, TRUE, NULL, NULL, start);

      if (plain.misfit < match.misfit)
        match = plain;
    }
    if (pass >= MIN (job->first_pass, 2))
      job->agreed = match.misfit < 0.5;
    else
      job->agreed &= distance (match, start) <= 0.5 * (1 << pass);
    if (pass > 1 && match.misfit < 0.05 && job->track->anchor.picture)
      pass = distance (match, steady) < 1 ? 1 : pass - 1;
  }
  return match;
}

static ReferenceMatch
descend_prediction (Job *job)
{
  const ReferenceTrack *t = job->track;
  ReferenceMatrix d = job->deformation;
  ReferenceMatch start = { t->x + d.xx * t->dx + d.xy * t->dy,
    t->y + d.yx * t->dx + d.yy * t->dy };

  if (job->first_pass > 1) {
    start = search_forward (job, 1, start);
    if (start.status != TRACKED || start.misfit > 0.1)
      return (ReferenceMatch){ .status = CLV_TRACK_MISMATCH };
  }

  ReferenceMatch match = search_forward (job, 0, start);

  job->agreed = distance (match, start) <= 1;
  if (match.misfit > 2 * t->anchor.misfit + 0.02)
    match.status = CLV_TRACK_MISMATCH;
  return match;
}

static ReferenceMatch
try_deformation (Job *job, ReferenceMatch match)
{
  ReferenceMatrix shape = identity;
  ReferenceMatch found = search (job, 0, FALSE, NULL, &shape, match);

  if (found.status != TRACKED || strain (shape) > 0.7 ||
      found.misfit >= 0.6 * found.first_misfit)
    return match;
  job->deforming = TRUE;
  job->deformation = shape;
  return found;
}

/* @misfit is that between the frames. */
static void
search_anchor (Job *job, double misfit)
{
  ReferenceAnchor *anchor = &job->anchor;
  g_autofree Window *window = reference_window_new (job->params, SEARCH_FINE,
      job->from->levels[0], job->track->x, job->track->y);
  ReferenceMatrix shape = anchor->shape;
  ReferenceMatch found =
      reference_affine (job->params, window, anchor->picture, anchor->bounds,
          (ReferenceMatch){ anchor->x, anchor->y }, &shape, FALSE, 3);
  ReferenceMatrix back = invert (shape);
  double x = found.x - anchor->x, y = found.y - anchor->y;
  double drift_x = back.xx * x + back.xy * y,
         drift_y = back.yx * x + back.yy * y;
  double drift = hypot (drift_x, drift_y);
  gboolean fits =
      found.status == TRACKED && drift < 1 && found.misfit < 2 * misfit + 0.05;

  if (fits) {
    anchor->deformation = reference_multiply (back, anchor->shape);
    anchor->shape = shape;
    job->drift_x = drift_x;
    job->drift_y = drift_y;
  }
  anchor->failures = fits ? 0 : anchor->failures + 1;
  anchor->rest = fits && drift < 0.15 && found.strain < 0.02 ? 3 : 0;

  double across = hypot (anchor->shape.xx, anchor->shape.yx);
  double down = hypot (anchor->shape.xy, anchor->shape.yy);

  job->renew = anchor->failures > 2 || MIN (across, down) <= 1 / 1.5 ||
      MAX (across, down) >= 1.35;
  job->searched = TRUE;
}

static gboolean
leads_back (const Job *job, ReferenceMatch match)
{
  double threshold = job->params->fb_threshold;
  int first_pass = MIN (job->first_pass, 2);
  ReferenceMatch start = { job->track->x, job->track->y }, back = start;

  if (threshold == 0 ||
      (job->agreed && match.misfit < 0.02 && threshold >= 0.5))
    return TRUE;
  for (int pass = job->agreed ? 0 : first_pass; pass >= 0; pass--) {
    ReferenceMatrix shape = invert (job->deformation);

    back =
        search (job, pass, FALSE, &match, job->deforming ? &shape : NULL, back);
    if (pass == first_pass && back.misfit > 0.5 && match.misfit > 0.02)
      return FALSE;
  }
  return back.status == TRACKED && back.misfit <= 0.25 &&
      distance (back, start) <= threshold;
}

static gboolean
was_deforming (const ReferenceTrack *track)
{
  return track->anchor.picture && strain (track->anchor.deformation) > 0.1;
}

static ReferenceMatch
attempt (Job *job, gboolean predicted)
{
  job->predicted = predicted;
  job->deforming = was_deforming (job->track);
  job->deformation = job->deforming ? job->track->anchor.deformation : identity;

  ReferenceMatch match =
      (predicted ? descend_prediction : descend_pyramid) (job);

  if (strain (job->deformation) > 0.7)
    match.status = CLV_TRACK_MISMATCH;
  if (match.status == TRACKED && !job->deforming && match.misfit > 0.04)
    match = try_deformation (job, match);
  if (match.status == TRACKED && match.misfit > (job->agreed ? 0.25 : 0.11))
    match.status = CLV_TRACK_MISMATCH;
  match = with_status (job, match, match.status);
  if (match.status != TRACKED)
    return match;

  if (job->anchor.picture && !job->searched &&
      (job->anchor.rest < 0 || job->deforming))
    search_anchor (job, match.misfit);
  if (!leads_back (job, match))
    match.status = CLV_TRACK_MISMATCH;
  return match;
}

static void
renew_anchor (Job *job)
{
  const Picture *picture = job->from->levels[0];
  int width = picture->frame.width, height = picture->frame.height;
  int window = job->params->window_size;
  int side =
      clv_round_up (MIN (window, MAX (15, window * 5 / 7)) * 3 / 2 + 1, 8);
  double x = job->track->x - job->drift_x, y = job->track->y - job->drift_y;
  int left = MAX (MIN ((int) x + 3 - side / 2, width + 3 - side), 0) / 4 * 4;
  int top = MAX (MIN ((int) y + 1 - side / 2, height - side), 0);

  job->anchor = (ReferenceAnchor){ picture,
    { left, top, MIN (left + side, width), MIN (top + side, height) }, x, y,
    identity, job->anchor.deformation, .rest = job->anchor.rest };
}

ReferenceMatch
reference_lk_robust (const ClvLkParams *params, const ReferencePyramid *from,
    const ReferencePyramid *to, ReferenceTrack *track)
{
  int top = reference_top_level (params, from);
  gboolean old = track->anchor.picture != NULL;
  gboolean predicted = was_deforming (track);
  Job job = { params, from, to, track, track->anchor, top, MAX (top, 1),
    .renew = !old };

  job.anchor.rest -= old;
  job.anchor.deformation = identity;

  ReferenceMatch match = attempt (&job, predicted);

  if (match.status != TRACKED && old) {
    ReferenceMatch second = attempt (&job, !predicted);

    if (predicted || second.status == TRACKED)
      match = second;
  }
  if (match.status != TRACKED)
    return match;

  ReferenceMatrix d = job.deformation;

  double pull_x = -(d.xx * job.drift_x + d.xy * job.drift_y);
  double pull_y = -(d.yx * job.drift_x + d.yy * job.drift_y);
  double share = 0.25 / MAX (hypot (pull_x, pull_y), 0.25);

  match.x += share * pull_x;
  match.y += share * pull_y;
  if (job.renew)
    renew_anchor (&job);
  job.anchor.shape = reference_multiply (job.anchor.shape, invert (d));
  if (job.deforming)
    job.anchor.deformation = d;
  job.anchor.misfit = match.misfit;
  track->anchor = job.anchor;
  return with_status (&job, match, TRACKED);
}
