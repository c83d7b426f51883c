/* SPDX-License-Identifier: MIT */
/* What all elements that run kernels share: the device, the context, and a
 * frame's way through the element. Elements derive from GstClvFilter or
 * GstClvAnalyser, which add the caps. */
#pragma once

#include "gstclvelement.h"
#include "gstclvframe.h"
#include "gstclvinput.h"

#define GST_TYPE_CLV_BASE (gst_clv_base_get_type ())
G_DECLARE_DERIVABLE_TYPE (
    GstClvBase, gst_clv_base, GST, CLV_BASE, GstClvElement)

typedef gpointer (*GstClvOpenFunc) (ClvQueue *queue);

/* The hooks run on the streaming thread, or while there is none. */
struct _GstClvBaseClass
{
  GstClvElementClass parent_class;

  /* Make the algorithm when the element starts, and free it when it stops. */
  GstClvOpenFunc open;
  GDestroyNotify close;
  /* Optional. The device memory that the algorithm will need beyond the frames.
   * @frame has no buffer, and its pictures have no memory. A job that does not
   * fit is refused at negotiation. */
  ClvFootprint (*footprint) (const GstClvFrame *frame);

  /* Enqueues work that looks at the input, and attaches its results. */
  void (*analyse) (GstClvFrame *frame);
  /* Enqueues work that fills the output picture. Only filters have it. */
  void (*render) (GstClvFrame *frame);
  /* Optional, for a filter that looks ahead with analyse(): how many frames it
   * holds between that and render(). The base class keeps copies of them,
   * reports the latency, drains them at the end of a stream or segment and
   * before new caps, and drops them on a flush. Frames are rendered in the
   * order they came. */
  guint (*get_delay) (gconstpointer settings);
  /* Optional. Tells at once that the next frame will have no history. */
  void (*reset) (GstClvBase *base);

  /* Whether an analyser works on metas alone, and has no @in. */
  gboolean ignores_picture;
  /* Whether an analyser's @in has all its planes. */
  gboolean reads_colour;
  /* Whether an interlaced frame is rendered one field at a time. */
  gboolean renders_fields;
  /* Whether the output gets the meta that leads back to the input. */
  gboolean adds_resize_meta;

  /* For GstClvAnalyser: why downstream could not read @input as it is, or NULL.
   */
  const gchar *(*find_reason_to_repack) (
      GstClvBase *base, const GstClvInput *input);
};

/* Sets open() and close() to @prefix_new() and @prefix_free(). */
#define GST_CLV_BASE_CLASS_SET_ALGORITHM(klass, prefix) \
  ((klass)->open = (GstClvOpenFunc) prefix##_new, \
      (klass)->close = (GDestroyNotify) prefix##_free)

/* Answers an allocation query with our pool and the video meta, asking for
 * enough buffers that @held_downstream of them can be away. */
gboolean gst_clv_base_offer_pool (
    GstClvBase *base, GstQuery *query, guint held_downstream);
