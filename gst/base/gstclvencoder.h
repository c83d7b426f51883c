/* SPDX-License-Identifier: MIT */
/* The base of elements that turn a frame's metas into a stream of their own.
 * They never look at pixels, so any raw video will do; it has that template. */
#pragma once

#include "gstclvcaps.h"

#include "gst/clv/gstclv-private.h"

#include <gst/base/gstbasetransform.h>

typedef struct
{
  GstBaseTransform parent;

  gint width, height;
  /* Counts from 0 since the element started. */
  guint64 frame;
} GstClvEncoder;

typedef struct
{
  GstBaseTransformClass parent_class;

  /* What comes out, without size or rate. */
  GstCaps *(*get_output) (GstClvEncoder *encoder);
  /* NULL without an error means that this frame gives nothing: a gap. */
  GstBuffer *(*encode) (
      GstClvEncoder *encoder, GstBuffer *buffer, GError **error);
} GstClvEncoderClass;

GType gst_clv_encoder_get_type (void);
#define GST_TYPE_CLV_ENCODER (gst_clv_encoder_get_type ())
#define GST_CLV_ENCODER(object) \
  G_TYPE_CHECK_INSTANCE_CAST (object, GST_TYPE_CLV_ENCODER, GstClvEncoder)
#define GST_CLV_ENCODER_CLASS(klass) \
  G_TYPE_CHECK_CLASS_CAST (klass, GST_TYPE_CLV_ENCODER, GstClvEncoderClass)
#define GST_CLV_ENCODER_GET_CLASS(object) \
  G_TYPE_INSTANCE_GET_CLASS (object, GST_TYPE_CLV_ENCODER, GstClvEncoderClass)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstClvEncoder, gst_object_unref)
