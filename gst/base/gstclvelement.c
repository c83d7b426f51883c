/* SPDX-License-Identifier: MIT */
#include "gstclvelement.h"

#include <string.h>

typedef struct
{
  GValue value;
  /* Why the last value was refused. It waits for the next frame, because
   * gst-launch sets properties before there is a bus. */
  GError *refusal;
} PropertyState;

/* All under the object lock. */
typedef struct
{
  /* One for each row of the class's table. */
  PropertyState *states;
  guint8 *settings;
  gboolean started;
} GstClvElementPrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE (
    GstClvElement, gst_clv_element, GST_TYPE_BASE_TRANSFORM);

#define PRIVATE(self) \
  gst_clv_element_get_instance_private (GST_CLV_ELEMENT (self))

/* A property's id is its row's index plus one. */
static const GstClvProperty *
get_table (gpointer self)
{
  return (GstClvProperty *) GST_CLV_ELEMENT_GET_CLASS (self)->properties->data;
}

static void
store_plain (const GstClvProperty *row, const GValue *value, guint8 *settings)
{
  gpointer field = settings + row->offset;

  if (row->size == 0 || row->parse)
    return;
  if (G_VALUE_HOLDS_DOUBLE (value) && row->size == sizeof (gfloat))
    *(gfloat *) field = (gfloat) g_value_get_double (value);
  else if (G_VALUE_HOLDS_DOUBLE (value))
    *(gdouble *) field = g_value_get_double (value);
  else if (G_VALUE_HOLDS_ENUM (value))
    *(gint *) field = g_value_get_enum (value);
  else if (G_VALUE_HOLDS_BOOLEAN (value))
    *(gboolean *) field = g_value_get_boolean (value);
  else if (G_VALUE_HOLDS_UINT64 (value))
    *(guint64 *) field = g_value_get_uint64 (value);
  else if (G_VALUE_HOLDS_UINT (value))
    *(guint *) field = g_value_get_uint (value);
  else
    *(gint *) field = g_value_get_int (value);
}

static void
gst_clv_element_set_property (
    GObject *object, guint id, const GValue *value, GParamSpec *spec)
{
  GstClvElementPrivate *priv = PRIVATE (object);
  const GstClvProperty *row = &get_table (object)[id - 1];
  PropertyState *state = &priv->states[id - 1];
  g_autofree gpointer parsed = g_malloc0 (MAX (row->size, 1));
  g_autoptr (GError) cause = NULL;
  GError *refusal = NULL;
  GValue old_value = G_VALUE_INIT;
  GBytes *old_bytes = NULL;

  if (row->parse && !row->parse (value, parsed, &cause))
    refusal =
        g_error_new_literal (CLV_ERROR, CLV_ERROR_SETTINGS, cause->message);

  GST_OBJECT_LOCK (object);
  g_clear_error (&state->refusal);
  state->refusal = refusal;
  if (!refusal) {
    old_value = state->value;
    state->value = (GValue) G_VALUE_INIT;
    g_value_copy (value, g_value_init (&state->value, spec->value_type));
    if (row->parse) {
      old_bytes = G_STRUCT_MEMBER (GBytes *, priv->settings, row->offset);
      memcpy (priv->settings + row->offset, parsed, row->size);
    } else if (!priv->started || !(spec->flags & GST_PARAM_MUTABLE_READY)) {
      store_plain (row, value, priv->settings);
    }
  }
  GST_OBJECT_UNLOCK (object);

  /* Outside the lock, since this may run the application's code. */
  g_value_unset (&old_value);
  g_bytes_unref (old_bytes);
  if (row->renegotiates)
    gst_base_transform_reconfigure_src (GST_BASE_TRANSFORM (object));
}

static void
gst_clv_element_get_property (
    GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  GstClvElementPrivate *priv = PRIVATE (object);

  GST_OBJECT_LOCK (object);
  g_value_copy (&priv->states[id - 1].value, value);
  GST_OBJECT_UNLOCK (object);
}

void
gst_clv_element_publish (gpointer self, const gchar *name, const GValue *value)
{
  const GstClvProperty *table = get_table (self);
  guint i = 0;

  while (!g_str_equal (table[i].spec->name, name))
    i++;
  gst_clv_element_set_property (self, i + 1, value, table[i].spec);
  g_object_notify_by_pspec (self, table[i].spec);
}

gpointer
gst_clv_element_copy_settings (gpointer self)
{
  GstClvElementPrivate *priv = PRIVATE (self);
  gsize size = GST_CLV_ELEMENT_GET_CLASS (self)->settings_size;
  gpointer copy = g_malloc (size);

  GST_OBJECT_LOCK (self);
  memcpy (copy, priv->settings, size);
  for (const GstClvProperty *row = get_table (self); row->spec; row++) {
    if (row->parse && G_STRUCT_MEMBER (GBytes *, copy, row->offset))
      g_bytes_ref (G_STRUCT_MEMBER (GBytes *, copy, row->offset));
  }
  GST_OBJECT_UNLOCK (self);
  return copy;
}

void
gst_clv_element_free_settings (gpointer self, gpointer settings)
{
  for (const GstClvProperty *row = get_table (self); row->spec; row++) {
    if (row->parse)
      g_bytes_unref (G_STRUCT_MEMBER (GBytes *, settings, row->offset));
  }
  g_free (settings);
}

/* While the element runs, properties that are mutable only in READY keep the
 * setting that they had at the start. */
static gboolean
set_started (GstBaseTransform *trans, gboolean started)
{
  GstClvElementPrivate *priv = PRIVATE (trans);
  const GstClvProperty *table = get_table (trans);

  GST_OBJECT_LOCK (trans);
  priv->started = started;
  for (guint i = 0; table[i].spec; i++)
    store_plain (&table[i], &priv->states[i].value, priv->settings);
  GST_OBJECT_UNLOCK (trans);
  return TRUE;
}

static gboolean
gst_clv_element_start (GstBaseTransform *trans)
{
  GstClvElementPrivate *priv = PRIVATE (trans);
  const GstClvProperty *table = get_table (trans);
  GError *error = NULL;

  GST_OBJECT_LOCK (trans);
  for (guint i = 0; table[i].spec && !error; i++) {
    if (table[i].must_parse && priv->states[i].refusal)
      error = g_error_copy (priv->states[i].refusal);
  }
  GST_OBJECT_UNLOCK (trans);

  if (error)
    gst_clv_post_error (GST_ELEMENT (trans), error);
  return !error && set_started (trans, TRUE);
}

static gboolean
gst_clv_element_stop (GstBaseTransform *trans)
{
  return set_started (trans, FALSE);
}

/* This runs before GstBaseTransform looks whether to renegotiate, so a
 * controlled size applies to the very frame that it is set for. */
static void
gst_clv_element_before_transform (GstBaseTransform *trans, GstBuffer *buffer)
{
  GstClvElementPrivate *priv = PRIVATE (trans);
  const GstClvProperty *table = get_table (trans);
  GstClockTime time = gst_segment_to_stream_time (
      &trans->segment, trans->segment.format, GST_BUFFER_PTS (buffer));

  if (GST_CLOCK_TIME_IS_VALID (time))
    gst_object_sync_values (GST_OBJECT (trans), time);

  for (guint i = 0; table[i].spec; i++) {
    if (!table[i].parse)
      continue;
    GST_OBJECT_LOCK (trans);
    GError *refusal = g_steal_pointer (&priv->states[i].refusal);
    GST_OBJECT_UNLOCK (trans);
    g_prefix_error (
        &refusal, "The %s property was not changed: ", table[i].spec->name);
    gst_clv_post_warning (GST_ELEMENT (trans), refusal);
  }
}

/* GStreamer stops our source pad before our sink pad. A sticky event that came
 * in between would fail, and upstream would post a flow error for a clean stop.
 */
static gboolean
gst_clv_element_sink_event (GstBaseTransform *trans, GstEvent *event)
{
  gboolean sticky = GST_EVENT_IS_STICKY (event);

  return GST_BASE_TRANSFORM_CLASS (gst_clv_element_parent_class)
             ->sink_event (trans, event) ||
      (sticky && !gst_pad_is_active (trans->srcpad));
}

/* Our elements choose their output buffer while they work on a frame, so they
 * override generate_output() and need no pool. GstBaseTransform has no flag for
 * that: it sets up no pool for a class that can transform in place. */
static GstFlowReturn
gst_clv_element_transform_ip (GstBaseTransform *trans, GstBuffer *buffer)
{
  return GST_FLOW_NOT_SUPPORTED;
}

static void
gst_clv_element_constructed (GObject *object)
{
  GstClvElementClass *klass = GST_CLV_ELEMENT_GET_CLASS (object);
  GstClvElementPrivate *priv = PRIVATE (object);
  const GstClvProperty *table = get_table (object);

  G_OBJECT_CLASS (gst_clv_element_parent_class)->constructed (object);
  priv->settings = g_malloc0 (klass->settings_size);
  priv->states = g_new0 (PropertyState, klass->properties->len);
  for (guint i = 0; table[i].spec; i++) {
    GValue *value = &priv->states[i].value;

    g_param_value_set_default (
        table[i].spec, g_value_init (value, table[i].spec->value_type));
    store_plain (&table[i], value, priv->settings);
  }
}

static void
gst_clv_element_finalize (GObject *object)
{
  GstClvElementPrivate *priv = PRIVATE (object);

  gst_clv_element_free_settings (object, priv->settings);
  for (guint i = 0; get_table (object)[i].spec; i++) {
    g_value_unset (&priv->states[i].value);
    g_clear_error (&priv->states[i].refusal);
  }
  g_free (priv->states);
  G_OBJECT_CLASS (gst_clv_element_parent_class)->finalize (object);
}

void
gst_clv_element_class_add_properties (
    gpointer element_class, gsize settings_size, const GstClvProperty *table)
{
  GstClvElementClass *klass = element_class;
  const GstClvElementClass *parent = g_type_class_peek_parent (klass);
  GArray *all = klass->properties;

  /* The parent class keeps its own, shorter table. */
  if (all == parent->properties)
    klass->properties = all = g_array_append_vals (
        g_array_new (TRUE, TRUE, sizeof *table), all->data, all->len);
  klass->settings_size = MAX (settings_size, 1);
  G_OBJECT_CLASS (klass)->set_property = gst_clv_element_set_property;
  G_OBJECT_CLASS (klass)->get_property = gst_clv_element_get_property;
  for (const GstClvProperty *row = table; row->spec; row++) {
    g_array_append_vals (all, row, 1);
    g_object_class_install_property (
        G_OBJECT_CLASS (klass), all->len, row->spec);
  }
}

void
gst_clv_element_class_describe (gpointer klass, const gchar *name,
    const gchar *long_name, const gchar *classification,
    const gchar *description)
{
  GST_DEBUG_CATEGORY_INIT (
      GST_CLV_ELEMENT_CLASS (klass)->debug, name, 0, long_name);
  gst_element_class_set_static_metadata (klass, long_name, classification,
      description, "The gst-clvision authors");
}

GType
gst_clv_register_enum (const gchar *name, const GEnumValue *values)
{
  GType type = g_enum_register_static (name, values);

  gst_type_mark_as_plugin_api (type, 0);
  return type;
}

static void
gst_clv_element_class_init (GstClvElementClass *klass)
{
  GstBaseTransformClass *trans_class = GST_BASE_TRANSFORM_CLASS (klass);

  G_OBJECT_CLASS (klass)->constructed = gst_clv_element_constructed;
  G_OBJECT_CLASS (klass)->finalize = gst_clv_element_finalize;
  trans_class->start = gst_clv_element_start;
  trans_class->stop = gst_clv_element_stop;
  trans_class->sink_event = gst_clv_element_sink_event;
  trans_class->before_transform = gst_clv_element_before_transform;
  trans_class->transform_ip = gst_clv_element_transform_ip;
  klass->properties =
      g_array_sized_new (TRUE, TRUE, sizeof (GstClvProperty), 1);
  klass->settings_size = 1;
  gst_type_mark_as_plugin_api (GST_TYPE_CLV_ELEMENT, 0);
}

static void
gst_clv_element_init (GstClvElement *self)
{
}

void
gst_clv_element_push_gap (GstBaseTransform *trans, GstBuffer *buffer)
{
  /* A gap needs a time. */
  GstClockTime time = GST_BUFFER_PTS_IS_VALID (buffer) ? GST_BUFFER_PTS (buffer)
                                                       : trans->segment.start;

  gst_pad_push_event (
      trans->srcpad, gst_event_new_gap (time, GST_BUFFER_DURATION (buffer)));
}
