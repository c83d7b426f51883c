/* SPDX-License-Identifier: MIT */
#include "digest.h"

#include "gst/clv/gstclvmeta.h"

static gboolean
append_bytes (GString *text, const char *name, GBytes *taken)
{
  g_autoptr (GBytes) bytes = taken;

  if (bytes)
    g_string_append_printf (text, " %s=%" G_GSIZE_FORMAT ":%08x", name,
        g_bytes_get_size (bytes), g_bytes_hash (bytes));
  return bytes != NULL;
}

/* Results other than the three that have been read through the public API. */
static gboolean
append_others (GString *text, GstBuffer *buffer, GError **error)
{
  gpointer state = NULL;
  GstMeta *meta;

  while ((meta = gst_buffer_iterate_meta (buffer, &state))) {
    GType api = meta->info->api;

    if (!gst_clv_result_type_find (api) ||
        api == GST_CLV_KEYPOINTS_META_API_TYPE ||
        api == GST_CLV_TRACKS_META_API_TYPE ||
        api == GST_CLV_FLOW_META_API_TYPE ||
        api == GST_CLV_RESIZE_META_API_TYPE)
      continue;

    GBytes *bytes = gst_clv_meta_read ((GstClvMeta *) meta, error);

    if (!append_bytes (
            text, g_type_name (api), bytes ? g_bytes_ref (bytes) : NULL))
      return FALSE;
  }
  return TRUE;
}

gboolean
digest_metas (GString *text, GstBuffer *buffer, GError **error)
{
  return (!gst_clv_buffer_get_keypoints_meta (buffer) ||
             append_bytes (text, "keypoints",
                 gst_clv_buffer_get_keypoints_bytes (buffer, error))) &&
      (!gst_clv_buffer_get_tracks_meta (buffer) ||
          append_bytes (text, "tracks",
              gst_clv_buffer_get_tracks_bytes (buffer, error))) &&
      (!gst_clv_buffer_get_flow_meta (buffer) ||
          append_bytes (text, "flow",
              gst_clv_buffer_get_flow_bytes (buffer, NULL, NULL, error))) &&
      append_others (text, buffer, error);
}

void
digest_frame (GString *text, GstCaps *caps, GstBuffer *buffer)
{
  g_autoptr (Picture) picture = harness_read_picture (caps, buffer);
  g_autoptr (GError) error = NULL;
  const ClvFrame *frame = &picture->frame;
  guint hash = 0;

  /* By samples: the spare Y at the end of an odd YUY2 row is padding. */
  for (int c = 0; c < frame->format->n_components; c++) {
    int width = picture_columns (picture, c),
        height = picture_rows (picture, c);

    for (int i = 0; i < width * height; i++)
      hash = hash * 257 + picture_get (picture, c, i % width, i / width);
  }
  g_string_append_printf (text, "%s %dx%d:%08x", frame->format->name,
      frame->width, frame->height, hash);
  digest_metas (text, buffer, &error);
  g_assert_no_error (error);
  g_string_append_c (text, '\n');
}

void
digest_output (GString *text, GstHarness *h, GstBuffer *buffer)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (h->sinkpad);

  digest_frame (text, caps, buffer);
}

void
digest_assert_results (const char *digest)
{
  ck_assert_msg (
      g_regex_match_simple (
          "keypoints=[1-9].* tracks=[1-9].* flow=[1-9]", digest, 0, 0),
      "%s", digest);
}

void
digest_draw (Picture *picture, int index)
{
  static Texture *texture;

  if (g_once_init_enter (&texture))
    g_once_init_leave (&texture, texture_new (160, 120, 1.5, 7));
  scene_draw (picture, texture, (View){ 2 * index, index });

  /* Some colour, so that mixing up the chroma planes shows. */
  const ClvFrame *frame = &picture->frame;
  for (int c = 1; c < 3 && frame->format->model == CLV_MODEL_YUV; c++) {
    for (int y = 0; y < picture_rows (picture, c); y++)
      for (int x = 0; x < picture_columns (picture, c); x++)
        picture_set (picture, c, x, y, 96 + (3 * x + 5 * c * y) % 64);
  }
}

char *
digest_run (GstHarness *h, Picture *picture, int n_frames, DigestWrapFunc wrap,
    gpointer data)
{
  GString *text = g_string_new (NULL);

  for (int i = 0; i < n_frames; i++) {
    digest_draw (picture, i);

    g_autoptr (GstBuffer) output = harness_process_buffer (
        h, picture, wrap ? wrap (picture, data) : harness_buffer (picture));
    g_autoptr (GstCaps) caps = gst_pad_get_current_caps (h->sinkpad);

    /* A frame cannot be mapped by DMA_DRM caps. */
    if (gst_structure_has_field (
            gst_caps_get_structure (caps, 0), "drm-format"))
      gst_caps_take (&caps, harness_caps (picture));
    digest_frame (text, caps, output);
  }
  return g_string_free (text, FALSE);
}

static GstBuffer *
wrap_plainly (const Picture *picture, gpointer data)
{
  GstBuffer *buffer = gst_buffer_new_allocate (NULL, picture->size, NULL);

  gst_buffer_fill (buffer, 0, picture->data, picture->size);
  harness_add_video_meta (buffer, picture);
  return buffer;
}

char *
digest_expected (const char *launch, const Picture *shape, int n_frames)
{
  const ClvFrame *frame = &shape->frame;
  g_autoptr (GstHarness) h = harness_new ("%s", launch);
  g_autoptr (Picture) picture =
      picture_new (frame->format->name, frame->width, frame->height);

  return digest_run (h, picture, n_frames, wrap_plainly, NULL);
}
