/* SPDX-License-Identifier: MIT */
#include "gstclvsharing.h"

typedef struct
{
  const gchar *selector;
  GstClvContext *found;
  /* The pipeline has a context already, if on another device. */
  gboolean seen_any;
} Search;

static gboolean
consider (Search *search, GstClvContext *context)
{
  if (!context)
    return FALSE;

  search->seen_any |= !context->on_request;
  if (search->selector ? !clv_device_matches (context->device, search->selector)
                       : context->on_request)
    return FALSE;
  search->found = gst_object_ref (context);
  return TRUE;
}

static gboolean
consider_packed (Search *search, GstContext *offer)
{
  g_autoptr (GstClvContext) context =
      offer ? gst_clv_context_from_gst_context (offer) : NULL;

  return consider (search, context);
}

static gboolean
consider_own (Search *search, GstElement *element)
{
  g_autoptr (GstContext) offer =
      gst_element_get_context (element, GST_CLV_CONTEXT_TYPE);

  return consider_packed (search, offer);
}

static gboolean
consider_peer (Search *search, GstElement *element, const gchar *pad_name)
{
  g_autoptr (GstPad) pad = gst_element_get_static_pad (element, pad_name);
  g_autoptr (GstQuery) query = gst_query_new_context (GST_CLV_CONTEXT_TYPE);
  GstContext *offer = NULL;

  if (gst_pad_peer_query (pad, query))
    gst_query_parse_context (query, &offer);
  return consider_packed (search, offer);
}

GstClvContext *
gst_clv_find_context (GstElement *element, const gchar *selector,
    GstClvContext *earlier, GError **error)
{
  Search search = { selector && *selector ? selector : NULL };

  /* 1. One that was set on us, or that we had. 2. A neighbour's. */
  if (consider_own (&search, element) || consider (&search, earlier) ||
      consider_peer (&search, element, "src") ||
      consider_peer (&search, element, "sink"))
    return search.found;

  /* 3. A bin's or the application's, which they set on us at once. */
  gst_element_post_message (element,
      gst_message_new_need_context (
          GST_OBJECT (element), GST_CLV_CONTEXT_TYPE));
  if (consider_own (&search, element))
    return search.found;

  /* 4. A new one, which becomes the pipeline's unless that has one. */
  GstClvContext *context = gst_clv_context_new (selector, error);
  if (!context)
    return NULL;

  context->on_request =
      search.selector && context->device->id != clv_discover (NULL, NULL);
  if (!context->on_request && !search.seen_any) {
    GstContext *packed = gst_clv_context_pack (context, FALSE);

    gst_element_set_context (element, packed);
    gst_element_post_message (
        element, gst_message_new_have_context (GST_OBJECT (element), packed));
  }
  return context;
}

gboolean
gst_clv_answer_context_query (GstQuery *query, GstClvContext *context)
{
  const gchar *type;

  if (!context || !gst_query_parse_context_type (query, &type) ||
      !g_str_equal (type, GST_CLV_CONTEXT_TYPE))
    return FALSE;

  g_autoptr (GstContext) packed = gst_clv_context_pack (context, FALSE);
  gst_query_set_context (query, packed);
  return TRUE;
}
