/* SPDX-License-Identifier: MIT */
/* gst-clv-extract turns videos into a dataset, with a folder for each. */
#pragma once

#include <gst/gst.h>

typedef enum
{
  EXTRACT_JPG,
  EXTRACT_PNG,
  EXTRACT_FLO,
  EXTRACT_TRACKS,
} ExtractFormat;

typedef struct
{
  ExtractFormat format;
  /* 0 keeps the size. */
  gint short_side;
  gint step;
  gdouble bound;
  const gchar *preset;
  /* NULL leaves the choice to the elements. */
  const gchar *device;
} ExtractOptions;

/* Called a few times a second with the frames so far, and the share of the
 * video that they are, or -1. Returning FALSE stops the job. */
typedef gboolean (*ExtractProgressFunc) (
    guint frames, gdouble share, gpointer data);

/* job.c: writes the results for @video into @folder, which exists, and returns
 * how many frames they come from, or 0 with @error set. @context holds the
 * device from one video to the next, and starts as NULL. */
guint extract_run (const ExtractOptions *options, const gchar *video,
    const gchar *folder, GstContext **context, ExtractProgressFunc progress,
    gpointer data, GError **error);

/* source.c: a bin that opens a file, and gives the progressive frames of its
 * first video stream on its pad "src". It posts an error for a file that has no
 * video, and at the end of one that was damaged. */
GstElement *extract_source_new (const gchar *video, GError **error);

/* folder.c: a video's folder, while it is being filled under another name. */
typedef struct
{
  gchar *path, *partial_path;
  /* Says what the results come from. */
  gchar *origin;
  /* Holds the lock on @partial_path. */
  gint fd;
} ExtractFolder;

/* The name of the folder for @video. */
gchar *extract_folder_name (const gchar *video);
/* Starts an empty folder. Returns NULL without setting @error if @path already
 * holds the results of @origin. */
ExtractFolder *extract_folder_begin (
    const gchar *path, const gchar *origin, GError **error);
/* Gives it its name. */
gboolean extract_folder_finish (ExtractFolder *folder, GError **error);
/* Removes it, unless it is finished. */
void extract_folder_free (ExtractFolder *folder);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ExtractFolder, extract_folder_free)
