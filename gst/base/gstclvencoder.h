/* SPDX-License-Identifier: MIT */
/* The base of elements that turn a frame's metas into a stream of their own.
 * They never look at pixels, so any raw video will do; it has that template. */
#pragma once

#include "gstclvcaps.h"
#include "gstclvelement.h"

#define GST_TYPE_CLV_ENCODER (gst_clv_encoder_get_type ())
G_DECLARE_DERIVABLE_TYPE (
    GstClvEncoder, gst_clv_encoder, GST, CLV_ENCODER, GstClvElement)

/* One frame to encode. */
typedef struct
{
  GstElement *element;
  gconstpointer settings;
  GstBuffer *buffer;
  gint width, height;
  /* Counts from 0 since the element started. */
  guint64 index;
} GstClvEncoderFrame;

struct _GstClvEncoderClass
{
  GstClvElementClass parent_class;

  /* Optional. Which of the source template's caps these settings give. */
  const gchar *(*get_output) (gconstpointer settings);
  /* NULL without an error means that this frame gives nothing: a gap. */
  GstBuffer *(*encode) (const GstClvEncoderFrame *frame, GError **error);
};

/* gst_clv_meta_read() for a dense result, which must have the frame's size. */
GBytes *gst_clv_encoder_read_dense (
    const GstClvEncoderFrame *frame, GstClvMeta *meta, GError **error);
