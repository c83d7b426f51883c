/* SPDX-License-Identifier: MIT */
/* What all our metas have in common. A kind of result is one GstClvResultType;
 * copying, moving and reading it, and writing it as JSON, follow from that.
 * Not installed. */
#pragma once

#include "gstclv-private.h"

#include "cl/frame/mapping.h"
#include "cl/runtime/list.h"

typedef struct _GstClvMeta GstClvMeta;

typedef enum
{
  GST_CLV_FIELD_UINT32,
  GST_CLV_FIELD_UINT64,
  GST_CLV_FIELD_FLOAT,
  /* A float that follows the picture, together with the y after it. */
  GST_CLV_FIELD_X,
  /* A guint32 that stands for one of @names. */
  GST_CLV_FIELD_ENUM,
} GstClvFieldKind;

/* A member of a record, under the name that it has in C, NumPy and JSON. */
typedef struct
{
  const gchar *name;
  gsize offset;
  GstClvFieldKind kind;
  const gchar *const *names;
} GstClvField;

/* The row for @member of the installed struct Gst@record. It does not compile
 * unless @record, which is what kernels write, has it in the same place. */
#define GST_CLV_FIELD(record, member, ...) \
  { \
#member, \
        offsetof(record, member) * \
        sizeof( \
            char[offsetof(record, member) == offsetof(Gst##record, member) && \
                        sizeof(record) == sizeof(Gst##record) \
                    ? 1 \
                    : -1]), \
        __VA_ARGS__ \
  }

typedef struct
{
  /* Of the meta, such as "GstClvTracksMeta". */
  const gchar *name;

  /* A list (list.h) has records of this size, with these fields. The last field
   * has no name. */
  gsize record_size;
  const GstClvField *fields;
  /* Any other result has a function that makes its bytes as they are in the
   * buffer's frame from the bytes as they were @computed. */
  GBytes *(*place) (const GstClvMeta *meta, GBytes *computed);
  /* Whether it has a value for each pixel. Such a result follows a matrix, but
   * is dropped under any other mapping. */
  gboolean dense;

  /* Its key in JSON Lines, and whether "previous_pts" goes before that. */
  const gchar *json_key;
  gboolean json_previous_pts;
  /* Appends the JSON value of a result that is no list. */
  void (*write_json) (GString *json, GBytes *placed);

  /*< private >*/
  gsize api;
  const GstMetaInfo *info;
} GstClvResultType;

/* What an element worked out from one frame. It never changes. */
typedef struct
{
  /* On the device, unless it is in @bytes. The resize meta has neither. */
  GstMemory *memory;
  /* The frame that it came from, and the one before. */
  gint width, height;
  GstClockTime pts, previous_pts;
  /* The size of a dense result's grid. */
  gint grid_width, grid_height;
  GBytes *bytes;
} GstClvResult;

struct _GstClvMeta
{
  GstMeta meta;
  const GstClvResultType *type;
  GstClvResult result;
  /* From the result's frame into the buffer's, which has this size. */
  ClvMapping mapping;
  gint width, height;

  /*< private >*/
  GMutex lock;
  GBytes *computed, *placed;
};

/* Registers @type on the first call, and returns its meta API. */
GType gst_clv_result_type_register (GstClvResultType *type);
/* NULL if @api is not one of ours. */
const GstClvResultType *gst_clv_result_type_find (GType api);

/* Adds a meta that takes its own reference to the result's data. */
GstClvMeta *gst_clv_meta_add (
    GstBuffer *buffer, GType api, const GstClvResult *result);
/* Adds a copy of @meta to @buffer, whose frame of @width by @height is reached
 * from that of @meta through @mapping, unless it cannot follow. */
void gst_clv_meta_add_moved (GstBuffer *buffer, const GstClvMeta *meta,
    const ClvMapping *mapping, gint width, gint height);

/* These give bytes that belong to @meta. They are thread safe, and the first
 * call waits for the device. */

/* The result as it was computed, a list with its header. */
GBytes *gst_clv_meta_read_computed (GstClvMeta *meta, GError **error);
/* The result in the buffer's frame, a list without its header. */
GBytes *gst_clv_meta_read (GstClvMeta *meta, GError **error);
/* The same for a public function that reads a dense result, with the size of
 * the buffer's frame. Without a @meta that is 0 by 0, and the result NULL. */
GBytes *gst_clv_meta_read_dense (
    GstClvMeta *meta, gint *width, gint *height, GError **error);
/* The records of a list, which are NULL only on error. */
gconstpointer gst_clv_meta_read_records (
    GstClvMeta *meta, guint *count, GError **error);

/* A reference to the records in @buffer's meta of type @api, which are empty if
 * it has none. */
GBytes *gst_clv_buffer_ref_records (
    GstBuffer *buffer, GType api, GError **error);
/* The same as a copy, which is NULL if empty. */
gpointer gst_clv_buffer_copy_records (
    GstBuffer *buffer, GType api, guint *count, GError **error);

void gst_clv_meta_get_times (
    const GstClvMeta *meta, GstClockTime *previous_pts, GstClockTime *pts);

/* Registers the boxed type of the meta @api on the first call, and keeps it in
 * @once. A binding copies a boxed value that it is lent, so that a meta in
 * Python outlives its buffer. */
GType gst_clv_meta_register_boxed (gsize *once, GType api);

/* A resize meta is dropped by elements that it cannot follow, such as
 * videoflip. This meta has no tags, so it comes through them and shows that
 * there was one. The library registers it with the resize meta. */
typedef struct
{
  GstMeta meta;
  /* Whether the buffer's resize meta replaced one that had been dropped. */
  gboolean lost;
} GstClvTraceMeta;

#define GST_CLV_TRACE_META_NAME "GstClvTraceMeta"

/* NULL if @buffer has never had a resize meta. */
GstClvTraceMeta *gst_clv_trace_meta_get (GstBuffer *buffer);
/* Notes that @buffer has been given a new one. */
void gst_clv_trace_meta_add (GstBuffer *buffer);
