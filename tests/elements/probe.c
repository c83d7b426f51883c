/* SPDX-License-Identifier: MIT */
#include "probe.h"

#include "gst/base/gstclvanalyser.h"
#include "gst/base/gstclvfilter.h"

static ProbeHook analyse_hook, render_hook;
static guint filter_delay;

/* Updating the registry can load the plugin into the program. */
__attribute__ ((constructor)) static void
do_without_plugins (void)
{
  g_setenv ("GST_REGISTRY_DISABLE", "yes", TRUE);
}

static gpointer
open_nothing (ClvQueue *queue)
{
  return NULL;
}

static void
analyse (GstClvFrame *frame)
{
  if (analyse_hook)
    analyse_hook (frame);
}

static void
render (GstClvFrame *frame)
{
  clv_copier_run (&frame->stream->copier, &frame->in, &frame->out);
  if (render_hook)
    render_hook (frame);
}

static guint
get_delay (gconstpointer settings)
{
  return filter_delay;
}

static void
class_init (gpointer klass, gpointer unused)
{
  GstClvBaseClass *base_class = klass;

  base_class->open = open_nothing;
  base_class->close = g_free;
  base_class->analyse = analyse;
  if (GST_IS_CLV_FILTER_CLASS (klass)) {
    base_class->render = render;
    base_class->get_delay = get_delay;
    base_class->adds_resize_meta = TRUE;
  }
  gst_clv_element_class_describe (
      klass, "probe", "Probe", "Filter", "Calls a test's hooks");
}

static GstHarness *
probe_new (GType parent, const char *name)
{
  g_autoptr (GstBus) bus = gst_bus_new ();
  GTypeQuery sizes;

  g_type_query (parent, &sizes);
  if (!g_type_from_name (name))
    g_type_register_static_simple (parent, name, sizes.class_size, class_init,
        sizes.instance_size, NULL, 0);

  g_autoptr (GstElement) element =
      gst_object_ref_sink (g_object_new (g_type_from_name (name), NULL));

  gst_element_set_bus (element, bus);
  harness_give_context (element);
  return gst_harness_new_with_element (element, "sink", "src");
}

GstHarness *
probe_analyser_new (ProbeHook on_analyse)
{
  analyse_hook = on_analyse;
  return probe_new (GST_TYPE_CLV_ANALYSER, "ProbeAnalyser");
}

GstHarness *
probe_filter_new (ProbeHook on_analyse, guint delay, ProbeHook on_render)
{
  analyse_hook = on_analyse;
  filter_delay = delay;
  render_hook = on_render;
  return probe_new (GST_TYPE_CLV_FILTER, "ProbeFilter");
}
