/* SPDX-License-Identifier: MIT */
/* The properties of every element that resamples through a lens. */
#pragma once

#include "cl/warp/warp.h"
#include "gst/base/gstclvbase.h"

/* A member of the element's Settings. */
typedef struct
{
  GBytes *calibration, *camera, *intrinsics, *distortion;
  ClvLensModel model;
  ClvView view;
  ClvWarpMethod method;
} GstClvLensSettings;

/* A member of the element, which only the streaming thread uses. */
typedef struct
{
  /* For the present frame. */
  ClvLens lens;

  /*< private >*/
  ClvCamera camera;
  ClvView view;
  /* 0 until there is a lens. */
  gint width, height;
  /* A hash of the last warning, or 0, so that it is not repeated. */
  guint warning;
} GstClvLens;

/* Installs calibration, camera, intrinsics, distortion, lens, view, method,
 * width and height, for the GstClvLensSettings at @offset in the element's
 * settings. */
void gst_clv_lens_add_properties (
    gpointer klass, gsize settings_size, gsize offset, ClvView default_view);

/* For the element's start(), before it chains up. It posts an error if the
 * properties do not describe a camera. */
gboolean gst_clv_lens_start (GstClvLens *lens, gpointer element, gsize offset);

/* Brings @lens up to date, at next to no cost if nothing has changed, and
 * returns whether anything has. Settings that cannot be used leave the lens as
 * it was, with a warning. If there was none, or it does not fit a new size,
 * they fail the frame. */
gboolean gst_clv_lens_update (
    GstClvLens *lens, const GstClvLensSettings *settings, GstClvFrame *frame);

/* A property that is a list of numbers, and the way to parse it: into bytes
 * that are @least to @most finite doubles, or NULL for an empty list. */
GParamSpec *gst_clv_param_spec_numbers (const gchar *name, const gchar *nick,
    const gchar *blurb, GParamFlags flags);
gboolean gst_clv_parse_numbers (const GValue *value, const gchar *name,
    guint least, guint most, GBytes **numbers, GError **error);
