/* SPDX-License-Identifier: MIT */
/* One picture has up to three spellings in caps: plain, with the DMABuf
 * feature, and from GStreamer 1.24 as DMA_DRM. Elements reason in plain ones.
 */
#pragma once

#include "cl/frame/format.h"

#include <gst/video/video.h>

/* Plain caps for the 8-bit formats, and the 16-bit ones too if @deep. */
GstCaps *gst_clv_caps_new (gboolean deep);

GstCaps *gst_clv_caps_to_plain (const GstCaps *caps);
/* @caps, followed by the dma-buf spellings of its plain structures. */
GstCaps *gst_clv_caps_with_dmabuf (const GstCaps *caps);
/* Takes @caps and returns them within @filter, which may be NULL. */
GstCaps *gst_clv_caps_filter (GstCaps *caps, GstCaps *filter);

/* Whether fixed @caps have the DMABuf feature. */
gboolean gst_clv_caps_is_dmabuf (const GstCaps *caps);
/* Fails, with the reason, if fixed @caps are tiled or compressed. */
gboolean gst_clv_caps_check_linear (const GstCaps *caps, GError **error);
/* Reads fixed caps in any spelling. */
gboolean gst_clv_caps_parse (
    const GstCaps *caps, GstVideoInfo *info, GError **error);

/* A frame laid out as @info says, in @mem. */
ClvFrame gst_clv_frame_from_info (const GstVideoInfo *info, cl_mem mem);

/* BT.601 where @info has none. */
ClvYuvMatrix gst_clv_matrix_from_info (const GstVideoInfo *info);

/* Adds the "sink" or "src" pad template, and takes @caps. */
void gst_clv_element_class_add_pad (
    gpointer klass, GstPadDirection direction, GstCaps *caps);
