/* SPDX-License-Identifier: MIT */
#include "report.h"

#include "cl/runtime/tuning.h"
#include "trial.h"

#include <string.h>

/* A variant replaces the default if it takes at most this share of its time. */
#define WINNING_SHARE 0.85

/* Variants may differ by rounding: in this share of the samples by more than
 * this many levels. */
#define AGREEMENT_SHARE 0.01
#define AGREEMENT_LEVELS 2

#define NO_VARIANT (-1)

/* The variants of one element, and how each has fared. */
typedef struct
{
  CheckReport *report;
  const gchar *element;
  /* The default, which the others have to beat. */
  gint standard;
  CheckOutcome *outcomes[CLV_N_VARIANTS];
} Contest;

void
check_note_failure (CheckReport *report, const CheckOutcome *outcome)
{
  report->n_failures++;
  g_string_append_printf (report->notes, "FAILED: %s\n\n```\n%s\n",
      outcome->step, outcome->message);
  if (*outcome->kernels)
    g_string_append_printf (report->notes,
        "\nThese kernels were built without error, and launched:\n%s",
        outcome->kernels);
  g_string_append (report->notes, "```\n\n");
}

/* A failure is run again, to learn which kernels had a part in it. */
static CheckOutcome *
run_trial (CheckTrial trial, guint time_limit)
{
  CheckOutcome *outcome = check_isolate (check_run_trial, &trial, time_limit);

  if (outcome->verdict >= CHECK_WRONG) {
    trial.trace = TRUE;
    g_autofree CheckOutcome *again =
        check_isolate (check_run_trial, &trial, time_limit);

    g_strlcpy (outcome->kernels, again->kernels, sizeof outcome->kernels);
  }
  return outcome;
}

/* A variant that is to be used gets all the cases, and all the time it needs.
 * One that has been timed before keeps the better of its times. */
static void
try_variant (Contest *contest, gint variant, gboolean thorough)
{
  const CheckReport *report = contest->report;
  g_autofree CheckOutcome *earlier = contest->outcomes[variant];
  CheckTrial trial = { contest->element, clv_variant_name (variant), thorough,
    .large = report->clip };
  CheckOutcome *outcome = run_trial (trial,
      thorough || earlier ? check_get_hang_limit (report) : report->time_limit);

  if (thorough && outcome->verdict == CHECK_TOO_SLOW)
    outcome->verdict = CHECK_BROKEN;
  if (earlier && earlier->verdict == CHECK_RIGHT)
    outcome->seconds_per_frame =
        MIN (outcome->seconds_per_frame, earlier->seconds_per_frame);
  contest->outcomes[variant] = outcome;
}

static gboolean
is_right (const Contest *contest, gint variant)
{
  const CheckOutcome *outcome = contest->outcomes[variant];

  return outcome && outcome->verdict == CHECK_RIGHT;
}

/* This finds errors that are too small for the known answers. */
static void
check_agreement (Contest *contest, gint variant)
{
  const CheckOutcome *other = contest->outcomes[contest->standard];
  CheckOutcome *outcome = contest->outcomes[variant];
  gsize count = 0;

  if (!is_right (contest, variant) || !is_right (contest, contest->standard))
    return;
  for (gsize i = 0; i < other->n_samples; i++)
    count += ABS (outcome->samples[i] - other->samples[i]) > AGREEMENT_LEVELS;
  if (count <= AGREEMENT_SHARE * other->n_samples)
    return;

  outcome->verdict = CHECK_WRONG;
  g_snprintf (outcome->message, sizeof outcome->message,
      "Its picture differs from that of the %s kernels in %.1f%% of the "
      "samples. One of the two is wrong.",
      clv_variant_name (contest->standard), 100.0 * count / other->n_samples);
}

static gint
find_best (const Contest *contest)
{
  gdouble best_time = G_MAXDOUBLE;
  gint best = NO_VARIANT;

  for (gint variant = 0; variant < CLV_N_VARIANTS; variant++) {
    if (!is_right (contest, variant))
      continue;

    gdouble time = contest->outcomes[variant]->seconds_per_frame *
        (variant == contest->standard ? WINNING_SHARE : 1);

    if (time < best_time) {
      best_time = time;
      best = variant;
    }
  }
  return best;
}

/* A winner must pass every case, and win again when both are timed anew. */
static gint
choose_variant (Contest *contest)
{
  guint confirmed = 1 << contest->standard;
  gint best;

  for (gint variant = 0; variant < CLV_N_VARIANTS; variant++) {
    if (variant != contest->standard) {
      try_variant (contest, variant, FALSE);
      check_agreement (contest, variant);
    }
  }

  while (
      (best = find_best (contest)) != NO_VARIANT && !(confirmed & 1 << best)) {
    try_variant (contest, best, TRUE);
    if (is_right (contest, contest->standard))
      try_variant (contest, contest->standard, FALSE);
    confirmed |= 1 << best;
  }
  return best;
}

static void
record_choice (const Contest *contest, gint best)
{
  CheckReport *report = contest->report;
  g_autoptr (GError) error = NULL;

  if (!clv_tuning_set_variant (report->system->identity, contest->element,
          best == NO_VARIANT || best == contest->standard
              ? NULL
              : clv_variant_name (best),
          &error))
    g_string_append_printf (report->notes,
        "The choice for `%s` was not stored: %s\n\n", contest->element,
        error->message);
}

static void
print_cell (const CheckOutcome *outcome)
{
  static const gchar *const words[] = {
    [CHECK_NOT_RUN] = "",
    [CHECK_TOO_LARGE] = "does not fit",
    [CHECK_TOO_SLOW] = "out of time",
    [CHECK_WRONG] = "WRONG",
    [CHECK_BROKEN] = "FAILED",
  };
  CheckVerdict verdict = outcome ? outcome->verdict : CHECK_NOT_RUN;

  if (verdict == CHECK_RIGHT)
    g_print (" %.3f |", 1e3 * outcome->seconds_per_frame);
  else
    g_print (" %s |", words[verdict]);
}

static void
report_variants (CheckReport *report, const gchar *element)
{
  const gchar *forced = g_getenv ("GST_CLV_VARIANT");
  Contest contest = { report, element, report->system->default_variant };
  guint n_failures = report->n_failures;
  gint best;

  try_variant (&contest, contest.standard, TRUE);
  if (forced && *forced) {
    best = find_best (&contest);
  } else {
    best = choose_variant (&contest);
    record_choice (&contest, best);
  }

  for (gint variant = 0; variant < CLV_N_VARIANTS; variant++) {
    const CheckOutcome *outcome = contest.outcomes[variant];

    if (outcome && (outcome->verdict >= CHECK_WRONG || best == NO_VARIANT))
      check_note_failure (report, outcome);
  }

  g_print ("| %s | %s |", element,
      report->n_failures > n_failures ? "FAILED" : "ok");
  for (gint variant = 0; variant < CLV_N_VARIANTS; variant++) {
    print_cell (contest.outcomes[variant]);
    g_free (contest.outcomes[variant]);
  }
  g_print (" %s |\n", best == NO_VARIANT ? "none" : clv_variant_name (best));
}

static void
report_host_element (CheckReport *report, const gchar *element)
{
  g_autofree CheckOutcome *outcome = run_trial (
      (CheckTrial){ element, NULL, TRUE }, check_get_hang_limit (report));
  gboolean right = outcome->verdict == CHECK_RIGHT;

  if (!right)
    check_note_failure (report, outcome);
  g_print ("| %s | %s | | | | |\n", element, right ? "ok" : "FAILED");
}

static gboolean
has_kernels (const gchar *name)
{
  g_autoptr (GstElement) element = gst_element_factory_make (name, NULL);
  g_autoptr (GArray) cases = check_list_cases (name);

  return element && !g_array_index (cases, CheckCase, 0).on_host &&
      g_object_class_find_property (
          G_OBJECT_GET_CLASS (gst_object_ref_sink (element)), "device");
}

void
check_report_elements (CheckReport *report, GPtrArray *elements)
{
  const GstVideoInfo *info = &report->clip->info;

  g_print ("### Elements\n\n"
           "Times are milliseconds a frame at %dx%d. This device's default "
           "variant is `%s`.\n\n"
           "| Element | Answers |",
      info->width, info->height,
      clv_variant_name (report->system->default_variant));
  for (gint variant = 0; variant < CLV_N_VARIANTS; variant++)
    g_print (" %s |", clv_variant_name (variant));
  g_print (" Chosen |\n|---|---|--:|--:|--:|---|\n");

  for (guint i = 0; i < elements->len; i++) {
    if (has_kernels (elements->pdata[i]))
      report_variants (report, elements->pdata[i]);
    else
      report_host_element (report, elements->pdata[i]);
  }
  g_print ("\n");
}

static void
report_job (CheckReport *report, const CheckJob *job)
{
  g_autofree CheckOutcome *outcome =
      check_isolate (check_run_job, job, check_get_hang_limit (report));

  g_print ("| `%s`%s | ", job->description,
      job->output_format == GST_VIDEO_FORMAT_RGB ? " to RGB" : "");
  if (outcome->verdict == CHECK_RIGHT) {
    g_print ("%.1f |\n", 1 / outcome->seconds_per_frame);
  } else {
    g_print ("FAILED |\n");
    check_note_failure (report, outcome);
  }
}

void
check_report_jobs (CheckReport *report, GPtrArray *elements)
{
  static const struct
  {
    const gchar *element;
    CheckJob job;
  } jobs[] = {
    { "clresize",
        { "clresize width=640 height=640", TRUE, GST_VIDEO_FORMAT_RGB } },
    { "clwarp",
        { "clwarp intrinsics=<900,900,640,360> distortion=<-0.2>", TRUE } },
    { "clbilateral", { "clbilateral", TRUE } },
    { "cllktracker", { "clfast ! cllktracker" } },
    { "clstabilize", { "clstabilize", TRUE } },
    { "clmotiondetect", { "clmotiondetect" } },
    { "cltvl1flow", { "cltvl1flow preset=fast" } },
    { "cltvl1flow", { "cltvl1flow downscale=2" } },
  };
  guint count = 0;

  for (guint i = 0; i < G_N_ELEMENTS (jobs); i++) {
    CheckJob job = jobs[i].job;

    if (!g_ptr_array_find_with_equal_func (
            elements, jobs[i].element, g_str_equal, NULL))
      continue;
    if (count++ == 0)
      g_print ("### Common jobs\n\n"
               "Frames are %dx%d NV12 in system memory, and the results are "
               "read back.\n\n| Job | Frames a second |\n|---|--:|\n",
          report->clip->info.width, report->clip->info.height);
    job.clip = report->clip;
    report_job (report, &job);
  }
  if (count > 0)
    g_print ("\n");
}
