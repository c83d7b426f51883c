/* SPDX-License-Identifier: MIT */
/* The base of elements that make a new picture. It stays on the device until
 * somebody maps it. */
#pragma once

#include "gstclvbase.h"

typedef struct
{
  GstClvBase parent;

  /* Where all of the input lies in the output, which is how metas are moved.
   * All of the output, unless prepare() says otherwise. */
  GstVideoRectangle picture;
} GstClvFilter;

typedef struct
{
  GstClvBaseClass parent_class;

  /* By default an interlaced frame is filtered one field at a time. */
  gboolean whole_frames;
  /* Gives a frame that has none the meta that leads back to the input. */
  gboolean add_resize_meta;

  /* Optional, for an element whose output differs from its input. As those of
   * GstBaseTransform, but all caps are plain and there is no filter. */
  GstCaps *(*transform_caps) (
      GstClvFilter *filter, GstPadDirection direction, GstCaps *caps);
  GstCaps *(*fixate_caps) (GstClvFilter *filter, GstPadDirection direction,
      GstCaps *caps, GstCaps *othercaps);

  /* Optional. Called once before each frame: the place to take a copy of the
   * properties, so that both fields get the same, and to set picture. */
  void (*prepare) (GstClvFilter *filter, gboolean interlaced);
  /* Enqueues the work for a frame, or for the even and then the odd rows of
   * one (see clv_frame_field()). @buffer is the input, for its metas. */
  gboolean (*filter) (GstClvFilter *filter, GstBuffer *buffer,
      const ClvFrame *in, const ClvFrame *out, GError **error);
} GstClvFilterClass;

GType gst_clv_filter_get_type (void);
#define GST_TYPE_CLV_FILTER (gst_clv_filter_get_type ())
#define GST_CLV_FILTER(object) \
  G_TYPE_CHECK_INSTANCE_CAST (object, GST_TYPE_CLV_FILTER, GstClvFilter)
#define GST_CLV_FILTER_CLASS(klass) \
  G_TYPE_CHECK_CLASS_CAST (klass, GST_TYPE_CLV_FILTER, GstClvFilterClass)
#define GST_CLV_FILTER_GET_CLASS(object) \
  G_TYPE_INSTANCE_GET_CLASS (object, GST_TYPE_CLV_FILTER, GstClvFilterClass)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstClvFilter, gst_object_unref)

/* For the 8-bit formats, and the 16-bit ones too if @deep. */
void gst_clv_filter_class_add_pads (GstClvFilterClass *klass, gboolean deep);
