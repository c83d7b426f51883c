/* SPDX-License-Identifier: MIT */
/* The correction is the product of all motions since the first frame. Their
 * errors would add up without end, so the places of that frame's corners are
 * kept as landmarks. Tracks start on corners, so however often they are lost,
 * many lie on landmarks again, and the correction is eased towards the fit of
 * the one to the other: iterated closest points (Besl and McKay, 1992). If too
 * few are close, as after darkness, all pairs vote for a shift first. */
#include "tripod.h"

#include "cl/camera/consensus.h"

#include <math.h>

/* Comparing all pairs takes the square of this. */
#define MAX_LANDMARKS 400
/* In seconds: between two looks at the landmarks, for an error to be eased out,
 * and until landmarks that cannot be found are replaced. */
#define CHECK_TIME 0.2
#define EASE_TIME 2.0
#define PATIENCE 20.0
/* In tolerances: how near a track is to its landmark. Corners are found at
 * whole pixels. */
#define NEAR 1.5
/* So many tracks on landmarks are no chance, if they are also this share. */
#define MIN_FOUND 10
#define MIN_FOUND_SHARE 0.15
/* The bins along each side of the vote, which are NEAR wide. */
#define VOTE_SIDE 96
/* The view gives way for good once it was beyond the frame for this share of
 * the last STRAIN_TIME seconds, or when it needs twice the room that there is.
 * After a single gust it comes back. */
#define MAX_STRAIN 0.15
#define STRAIN_TIME 10.0

struct _ClvTripod
{
  /* From the held view to this frame. It may reach beyond the frame. */
  ClvMotion correction;
  /* In the held view. */
  ClvPoint landmarks[MAX_LANDMARKS];
  int n_landmarks;
  /* In seconds: since the landmarks were looked for, and since they were found
   * not counting frames that showed nothing. */
  double unchecked, unseen;
  /* Whether some motion since they were found is unknown or rough. */
  gboolean adrift;
  double strain;
};

ClvTripod *
clv_tripod_new (void)
{
  return g_new0 (ClvTripod, 1);
}

void
clv_tripod_free (ClvTripod *tripod)
{
  g_free (tripod);
}

/* Takes the oldest tracks into the held view. Returns their number. */
static int
list_places (const ClvTripod *tripod, const ClvCameraFit *fit,
    ClvPoint places[MAX_LANDMARKS])
{
  ClvMotion back = clv_motion_invert (&tripod->correction);
  int n = MIN (fit->n_points, MAX_LANDMARKS);

  for (int i = 0; i < n; i++)
    places[i] = clv_motion_apply (&back, fit->points[i].match.to);
  return n;
}

/* The shift from the landmarks to @places that the most pairs agree on. Each
 * pair votes in the four bins around it. */
static ClvMotion
vote (const ClvTripod *tripod, const ClvPoint *places, int n_places, double bin)
{
  g_autofree int *votes = g_new0 (int, VOTE_SIDE *VOTE_SIDE);
  int middle = VOTE_SIDE / 2, best = middle * VOTE_SIDE + middle;

  for (int i = 0; i < n_places; i++) {
    for (int j = 0; j < tripod->n_landmarks; j++) {
      double x = (places[i].x - tripod->landmarks[j].x) / bin + middle;
      double y = (places[i].y - tripod->landmarks[j].y) / bin + middle;

      if (!(x >= 0 && y >= 0 && x < VOTE_SIDE - 1 && y < VOTE_SIDE - 1))
        continue;
      for (int k = 0; k < 4; k++) {
        int at = ((int) y + k / 2) * VOTE_SIDE + (int) x + k % 2;

        if (++votes[at] > votes[best])
          best = at;
      }
    }
  }

  int column = best % VOTE_SIDE - middle, row = best / VOTE_SIDE - middle;

  return (ClvMotion){ { column * bin, row * bin } };
}

/* Improves @error, the motion from the landmarks to @places, on the pairs that
 * it brings together. Returns whether there are enough. */
static gboolean
align (const ClvTripod *tripod, const ClvPoint *places, int n_places,
    const ClvExtent *extent, ClvMotion *error)
{
  double near = NEAR * clv_camera_tolerance (extent);
  ClvMotionModel model = CLV_MOTION_HOMOGRAPHY;
  ClvMatch pairs[MAX_LANDMARKS];
  int n = 0;

  for (int j = 0; j < tripod->n_landmarks; j++) {
    ClvPoint expected = clv_motion_apply (error, tripod->landmarks[j]);

    for (int i = 0; i < n_places; i++) {
      ClvPoint miss = { places[i].x - expected.x, places[i].y - expected.y };

      if (clv_point_square (miss) < near * near) {
        pairs[n++] = (ClvMatch){ tripod->landmarks[j], places[i],
          clv_biweight (miss, 2 * near) };
        break;
      }
    }
  }
  clv_motion_fit (pairs, n, extent->corner, 1, &model, error);
  return n >=
      MAX (MIN_FOUND, MIN_FOUND_SHARE * MIN (n_places, tripod->n_landmarks));
}

static void
check_landmarks (ClvTripod *tripod, const ClvCameraFit *fit)
{
  ClvPoint places[MAX_LANDMARKS];
  int n = list_places (tripod, fit, places);
  ClvMotion error = { { 0 } };
  gboolean found =
      !tripod->adrift && align (tripod, places, n, &fit->extent, &error);

  if (found) {
    error = clv_motion_scale (&error, MIN (tripod->unchecked / EASE_TIME, 1));
  } else {
    error =
        vote (tripod, places, n, NEAR * clv_camera_tolerance (&fit->extent));
    /* The pairs spread from where the shift is right to where there is roll. */
    for (int pass = 0; pass < 6; pass++)
      found = align (tripod, places, n, &fit->extent, &error);
  }
  if (found)
    tripod->correction = clv_motion_then (&error, &tripod->correction);
  tripod->unseen =
      found ? 0 : tripod->unseen + MIN (tripod->unchecked, 2 * CHECK_TIME);
  tripod->unchecked = 0;
  tripod->adrift = FALSE;
}

/* Moves the held view to where @correction shows it. */
static void
give_way (ClvTripod *tripod, const ClvMotion *correction)
{
  ClvMotion back = clv_motion_invert (correction);
  ClvMotion move = clv_motion_then (&tripod->correction, &back);

  for (int j = 0; j < tripod->n_landmarks; j++)
    tripod->landmarks[j] = clv_motion_apply (&move, tripod->landmarks[j]);
  tripod->correction = *correction;
}

ClvMotion
clv_tripod_hold (ClvTripod *tripod, const ClvPathParams *params,
    const ClvPathStep *step, const ClvCameraFit *fit)
{
  double time = step->periods / params->rate;

  tripod->unchecked += time;
  if (step->known)
    tripod->correction = clv_motion_then (&tripod->correction, &step->motion);
  if (fit->status != CLV_CAMERA_OK)
    tripod->adrift = TRUE;

  if (fit->n_points >= MIN_FOUND) {
    if (tripod->n_landmarks < fit->n_points / 4 &&
        tripod->n_landmarks < MAX_LANDMARKS / 4)
      tripod->unseen = INFINITY;
    else if (tripod->adrift || tripod->unchecked >= CHECK_TIME)
      check_landmarks (tripod, fit);
    if (tripod->unseen > PATIENCE) {
      tripod->n_landmarks = list_places (tripod, fit, tripod->landmarks);
      tripod->unseen = 0;
      tripod->adrift = FALSE;
    }
  }

  double reach = clv_path_reach (params, &tripod->correction);
  ClvMotion shown = clv_motion_scale (&tripod->correction, reach);

  tripod->strain +=
      ((reach < 1) - tripod->strain) * MIN (time / STRAIN_TIME, 1);
  if (reach < (tripod->strain > MAX_STRAIN ? 1 : 0.5))
    give_way (tripod, &shown);
  return shown;
}
