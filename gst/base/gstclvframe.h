/* SPDX-License-Identifier: MIT */
/* One frame on its way through an element: all that the element's hooks need.
 *
 * A hook fails in one way only, which is by failing @queue. The functions here
 * do so themselves, and after a failure they and all algorithms do nothing, so
 * a hook need not check between its steps. */
#pragma once

#include "gstclvstream.h"

#include "cl/luma/luma.h"

typedef struct
{
  GstElement *element;
  ClvQueue *queue;
  /* What the class's open() made. */
  gpointer algorithm;
  /* The element's Settings as they were when the frame arrived. */
  gconstpointer settings;
  const GstVideoInfo *in_info, *out_info;

  /* The input with its metas. During analyse() it is writable, and any meta
   * that is added, in the input's coordinates, leaves with the frame. */
  GstBuffer *buffer;
  /* The pictures, for this call's launches only. An analyser's @in has only the
   * planes that hold its intensity, and its @out has no memory. */
  ClvFrame in, out;
  /* Whether they are the even or the odd rows of an interlaced frame. */
  gboolean is_field;
  /* From @in to @out, which is how metas are moved. It takes the whole input to
   * the whole output, unless render() changes it. */
  ClvMapping mapping;

  /* Whether the frame follows on from the previous one. It does not after a
   * flush, in a new stream, or in another size or format. */
  gboolean has_history;
  GstClockTime pts, previous_pts;
  /* The buffer's, else that of the frame rate, else a thirtieth of a second. */
  GstClockTime duration;
  /* During render(), how many later frames have been analysed and are held. */
  guint n_ahead;
  /* Whether the hook has just been called for this frame, and the kernels have
   * since been exchanged for others because they could not run. */
  gboolean is_retry;

  /*< private >*/
  GstClvStream *stream;
  /* The API types of the metas that have been attached. */
  GSList *attached;
} GstClvFrame;

/* A result on the device, for this call's launches to read. */
typedef struct
{
  /* Without memory if there is no result. */
  ClvArray data;
  /* From the result's frame into the input. */
  ClvScaling scaling;
  /* The size of that frame, and of a dense result's grid. */
  gint width, height;
  gint grid_width, grid_height;
} GstClvDeviceResult;

/* The input's 8-bit intensity. Call it once for a frame. */
ClvPlane gst_clv_frame_get_luma (GstClvFrame *frame);

/* The result in the input's meta of type @api. One that no scaling can move
 * into the input is moved on the host, which waits for it. */
GstClvDeviceResult gst_clv_frame_use_result (GstClvFrame *frame, GType api);

/* Attaches a meta of type @api in place of any earlier one, and returns @size
 * bytes for this call's launches to fill. The grid is 0 by 0 for a list. */
ClvArray gst_clv_frame_attach (GstClvFrame *frame, GType api, gsize size,
    gint grid_width, gint grid_height);
/* The same for a result that the host has worked out. It takes @bytes. */
void gst_clv_frame_attach_bytes (GstClvFrame *frame, GType api, GBytes *bytes);

/* Waits for the result in the meta of type @api, which may be one that this
 * hook has attached, so that the host can work on it or make standard metas and
 * messages of it. The bytes are those of gst_clv_meta_read(), and belong to the
 * meta. NULL if there is none. */
GBytes *gst_clv_frame_read_result (GstClvFrame *frame, GType api);
