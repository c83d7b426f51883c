/* SPDX-License-Identifier: MIT */
/* One picture has up to three spellings in caps: plain, with the DMABuf
 * feature, and from GStreamer 1.24 as DMA_DRM. Elements reason in plain ones.
 */
#pragma once

#include "cl/resize/resize.h"

#include <gst/video/video.h>

/* Plain caps for the common formats, or for @all that this GStreamer knows. */
GstCaps *gst_clv_caps_new (gboolean all);

/* Plain caps, with nothing but a format, for those that elements took in
 * release 1.0 and have a share in @models, a set of 1 << ClvColorModel. Only
 * clresize took the @deep ones. */
GstCaps *gst_clv_caps_new_first_formats (guint models, gboolean deep);
#define GST_CLV_ALL_MODELS G_MAXUINT

GstCaps *gst_clv_caps_to_plain (const GstCaps *caps);
/* @caps, followed by the dma-buf spellings of its plain structures. */
GstCaps *gst_clv_caps_with_dmabuf (const GstCaps *caps);
/* Takes @caps and returns them within @filter, which may be NULL. */
GstCaps *gst_clv_caps_filter (GstCaps *caps, GstCaps *filter);

/* Takes @caps, and returns what they have in common with @preferred, or all of
 * them if that is nothing. */
GstCaps *gst_clv_caps_prefer (GstCaps *caps, GstCaps *preferred);
/* Takes @caps, which are what a sink pad takes, and returns its answer to a
 * query with @filter, which may be NULL.
 *
 * videoconvert passes on any format that it may, in whatever order it is
 * offered them, so each format that an element learns would change what old
 * pipelines deliver. If the asker's filter allows any of the plain caps
 * @preferred, the answer therefore has only those. NULL stands for the 8-bit
 * formats of release 1.0. */
GstCaps *gst_clv_caps_offer (
    GstCaps *caps, GstCaps *filter, GstCaps *preferred);

/* Whether fixed @caps have the DMABuf feature. */
gboolean gst_clv_caps_is_dmabuf (const GstCaps *caps);
/* Fails, with the reason, if fixed @caps are tiled or compressed. */
gboolean gst_clv_caps_check_linear (const GstCaps *caps, GError **error);
/* Fails, with the remedy, if @caps are raw video in one format that is not
 * among those of @taken. */
gboolean gst_clv_caps_check_format (
    const GstCaps *caps, const GstCaps *taken, GError **error);
/* Reads fixed caps in any spelling. Each part of the colorimetry that they give
 * is kept, and the others default. Chroma whose site is unsaid is centred. */
gboolean gst_clv_caps_parse (
    const GstCaps *caps, GstVideoInfo *info, GError **error);

/* A frame laid out as @info says, in @mem. */
ClvFrame gst_clv_frame_from_info (const GstVideoInfo *info, cl_mem mem);

/* BT.601 where @info has none. */
ClvYuvMatrix gst_clv_matrix_from_info (const GstVideoInfo *info);
ClvColorimetry gst_clv_colorimetry_from_info (const GstVideoInfo *info);

/* Adds the "sink" or "src" pad template, and takes @caps. */
void gst_clv_element_class_add_pad (
    gpointer klass, GstPadDirection direction, GstCaps *caps);
