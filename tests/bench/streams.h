/* SPDX-License-Identifier: MIT */
/* Copies of a pipeline, fed with footage, whose results are really read on the
 * host. */
#pragma once

#include <gst/gst.h>

typedef struct
{
  /* The elements between the source and the sink. */
  const char *launch;
  const char *format;
  int width, height;
  /* Whether the sink also maps the buffer. */
  gboolean read_data;
  /* How many frames the elements hold back. */
  guint held;
  /* Whether the source takes the pool that the elements offer, as a decoder or
   * a camera can. If not, its frames are in system memory. */
  gboolean pooled;
} StreamsJob;

typedef struct _Streams Streams;

/* Starts @count pipelines on @context and warms them up. Any error ends the
 * program. */
Streams *streams_new (const StreamsJob *job, GstContext *context, guint count);
void streams_free (Streams *streams);

/* Which picture of the footage frame @frame shows. They go there and back
 * again, so that there is never a cut. */
int streams_picture_index (guint frame);

/* A reference to an element of the first pipeline. */
GstElement *streams_get_element (Streams *streams, const char *name);

/* Runs for @milliseconds with @window frames in each pipeline at a time.
 * Returns the frames a second of all together, and adds each frame's time from
 * source to results to @latencies, if given. */
double streams_run (
    Streams *streams, double milliseconds, guint window, GArray *latencies);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Streams, streams_free)
