/* SPDX-License-Identifier: MIT */
#include "accuracy.h"
#include "flow-run.h"
#include "samples.h"

#include "tests/support/scene.h"
#include "tests/support/support.h"

#include <math.h>
#include <stdlib.h>

/* A peer that takes longer is not run again, as its set-up hardly counts. */
#define SLOW_MS 1500

typedef struct
{
  const char *name;
  gboolean ours;
  /* A ClvTvl1Preset, or else a FlowPeerMethod. */
  int which;
  /* For the endpoint error on Middlebury's pairs, and for outliers. */
  const char *targets[2];
} Method;

static const Method methods[] = {
  { "`fast`", TRUE, CLV_TVL1_FAST, { "0.423", "25" } },
  { "`balanced`", TRUE, CLV_TVL1_BALANCED, { "0.308", "21" } },
  { "`accurate`", TRUE, CLV_TVL1_ACCURATE, { "0.228", "18" } },
  { "`classic`", TRUE, CLV_TVL1_CLASSIC, { "0.42", "" } },
  { "OpenCV DIS, ultrafast", FALSE, FLOW_PEER_DIS_ULTRAFAST, { "", "" } },
  { "OpenCV DIS, fast", FALSE, FLOW_PEER_DIS_FAST, { "", "" } },
  { "OpenCV DIS, medium", FALSE, FLOW_PEER_DIS_MEDIUM, { "", "" } },
  { "OpenCV DualTVL1, defaults", FALSE, FLOW_PEER_DUAL_TVL1, { "", "" } },
  { "OpenCV DeepFlow", FALSE, FLOW_PEER_DEEP_FLOW, { "", "" } },
};

/* A vector whose truth is known. */
typedef struct
{
  float error, confidence;
  gboolean outlier;
} Verdict;

/* @confidence may be NULL. */
static GArray *
judge (const AccuracyPair *pair, const float *flow, const float *confidence)
{
  int n = pair->first->frame.width * pair->first->frame.height;
  GArray *verdicts = g_array_new (FALSE, FALSE, sizeof (Verdict));

  for (int i = 0; i < n; i++, flow += 2) {
    const float *truth = pair->truth + 2 * i;
    float error = hypotf (flow[0] - truth[0], flow[1] - truth[1]);
    Verdict verdict = { error, confidence ? confidence[i] : 0,
      error > 3 && error > 0.05F * hypotf (truth[0], truth[1]) };

    if (fabsf (truth[0]) < ACCURACY_UNKNOWN &&
        fabsf (truth[1]) < ACCURACY_UNKNOWN)
      g_array_append_val (verdicts, verdict);
  }
  return verdicts;
}

/* Of the first @count: the percentage of @outliers, or the mean error. */
static double
average (const GArray *verdicts, guint count, gboolean outliers)
{
  double sum = 0;

  for (guint i = 0; i < count; i++) {
    Verdict verdict = g_array_index (verdicts, Verdict, i);

    sum += outliers ? 100.0F * verdict.outlier : verdict.error;
  }
  return sum / MAX (count, 1);
}

static double
score (const AccuracyPair *pair, const float *flow)
{
  g_autoptr (GArray) verdicts = judge (pair, flow, NULL);

  return average (verdicts, verdicts->len, pair->kitti);
}

static void
step_and_wait (gpointer run)
{
  flow_run_step (run);
  test_finish (((FlowRun *) run)->queue);
}

/* Returns the score, which is negative without OpenCV, and adds the time to @ms
 * unless that is NULL. */
static double
try_method (
    ClvQueue *queue, const Method *method, AccuracyPair *pair, double *ms)
{
  if (method->ours) {
    g_auto (FlowRun) run;

    flow_run_init (&run, queue, method->which, pair->first, pair->second);
    g_autofree float *flow = flow_run_result (&run);

    if (ms)
      *ms += accuracy_time (step_and_wait, &run);
    return score (pair, flow);
  }

  FlowJob job = flow_job (method->which, pair->first, pair->second);
  double start = samples_now ();
  Peer *peer = accuracy_peer ("peer_flow", &job);
  double first_run = samples_now () - start;
  gsize size;

  if (!peer)
    return -1;

  if (ms)
    *ms += first_run > SLOW_MS ? first_run : accuracy_time (peers_run, peer);

  double result = score (pair, peer->result (peer, &size));

  peer->free (peer);
  return result;
}

/* The pair mirrored about its rising diagonal, so that motions take other
 * directions, with noise of 2 grey levels, and with the light on its second
 * picture going from 0.6 to 1.2. It shows whether a method only suits a set. */
static AccuracyPair
disturb (const AccuracyPair *pair)
{
  int width = pair->first->frame.height, height = pair->first->frame.width;
  AccuracyPair out = { pair->name, picture_new ("GRAY8", width, height),
    picture_new ("GRAY8", width, height), g_new0 (float, 2 * width * height),
    pair->kitti };

  for (int y = 0, i = 0; y < height; y++) {
    for (int x = 0; x < width; x++, i++) {
      int from_x = height - 1 - y, from_y = width - 1 - x;
      const float *truth = pair->truth + 2 * (from_y * height + from_x);
      double light = 0.9 + 0.3 * sin (7.0 * x / width) * cos (5.0 * y / height);
      double lit = light * picture_get (pair->second, 0, from_x, from_y);

      picture_set (
          out.first, 0, x, y, picture_get (pair->first, 0, from_x, from_y));
      picture_set (out.second, 0, x, y, MIN (lrint (lit), 255));
      out.truth[2 * i] = -truth[1];
      out.truth[2 * i + 1] = -truth[0];
    }
  }
  scene_expose (out.first, 1, 2);
  scene_expose (out.second, 1, 2);
  return out;
}

/* @disturbed may be NULL. */
static void
print_method (ClvQueue *queue, const Method *method, AccuracyPair *pairs,
    AccuracyPair *disturbed, guint n_pairs)
{
  g_autoptr (GString) cells = g_string_new (NULL);
  int digits = pairs->kitti ? 1 : 3;
  double sum = 0, disturbed_sum = 0, ms = 0;

  for (guint i = 0; i < n_pairs; i++) {
    double result = try_method (queue, method, &pairs[i], &ms);

    if (result < 0)
      return;
    g_string_append_printf (cells, " %.*f |", digits, result);
    sum += result;
    if (disturbed)
      disturbed_sum += try_method (queue, method, &disturbed[i], NULL);
  }
  g_print ("| %s |%s %.*f | %s |", method->name, cells->str, digits,
      sum / n_pairs, method->targets[pairs->kitti]);
  if (disturbed)
    g_print (" %.*f", digits, disturbed_sum / n_pairs);
  g_print (" | %.1f |\n", ms / n_pairs);
}

static int
by_falling_confidence (gconstpointer a, gconstpointer b)
{
  float first = ((const Verdict *) a)->confidence,
        second = ((const Verdict *) b)->confidence;

  return (first < second) - (first > second);
}

static void
print_confidence (
    ClvQueue *queue, const Method *method, AccuracyPair *pairs, guint n_pairs)
{
  double sum = 0;

  g_print ("| %s |", method->name);
  for (AccuracyPair *pair = pairs; pair < pairs + n_pairs; pair++) {
    const ClvFrame *frame = &pair->first->frame;
    g_auto (FlowRun) run;

    flow_run_init (&run, queue, method->which, pair->first, pair->second);
    run.params.confidence = TRUE;
    g_autofree float *flow = flow_run_result (&run);
    g_autoptr (GArray) verdicts =
        judge (pair, flow, flow + 2 * frame->width * frame->height);

    g_array_sort (verdicts, by_falling_confidence);
    double ratio = average (verdicts, verdicts->len / 2, TRUE) /
        fmax (average (verdicts, verdicts->len, TRUE), 1e-9);

    g_print (" %.2f |", ratio);
    sum += ratio;
  }
  g_print (" %.2f | 0.3 |\n", sum / n_pairs);
}

static void
print_head (const AccuracyPair *pairs, guint n_pairs, gboolean whole)
{
  g_print ("\n\n| Method |");
  for (guint i = 0; i < n_pairs; i++)
    g_print (" %s |", pairs[i].name);
  g_print (
      " Mean | Target |%s\n|---|", whole ? " Disturbed | ms a pair |" : "");
  for (guint i = 0; i < n_pairs + (whole ? 4 : 2); i++)
    g_print ("--:|");
  g_print ("\n");
}

void
accuracy_flow (
    ClvQueue *queue, AccuracyPair *pairs, guint n_pairs, gboolean quick)
{
  g_autofree AccuracyPair *disturbed = g_new (AccuracyPair, n_pairs);

  for (guint i = 0; i < n_pairs; i++) {
    if (pairs[i].kitti != pairs->kitti) {
      g_printerr ("Keep pairs with flow.png and with flow10.flo in separate "
                  "folders: they are scored differently.\n");
      exit (EXIT_FAILURE);
    }
    disturbed[i] = disturb (&pairs[i]);
  }

  g_print (
      "\nFlow: %s. Disturbed is the mean with the pairs mirrored, unevenly "
      "lit and noisy. OpenCV runs on the CPU. Our time is that of a frame in a "
      "stream, with the data on the device.",
      pairs->kitti ? "percentage of vectors that are off by over 3 px and 5%"
                   : "mean endpoint error in pixels");
  print_head (pairs, n_pairs, TRUE);
  for (guint i = 0; i < G_N_ELEMENTS (methods); i++)
    print_method (queue, &methods[i], pairs, quick ? NULL : disturbed, n_pairs);
  for (guint i = 0; i < n_pairs; i++) {
    picture_free (disturbed[i].first);
    picture_free (disturbed[i].second);
    g_free (disturbed[i].truth);
  }
  if (quick || !pairs->kitti)
    return;

  g_print ("\nConfidence: the share of outliers in the more confident half of "
           "the vectors, over that in all.");
  print_head (pairs, n_pairs, FALSE);
  for (guint i = 0; methods[i].ours; i++)
    print_confidence (queue, &methods[i], pairs, n_pairs);
}
