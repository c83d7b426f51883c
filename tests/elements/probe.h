/* SPDX-License-Identifier: MIT */
/* Elements whose hooks a test supplies, for trying the base classes alone. A
 * program that uses them cannot load the plugin, which has the same classes. */
#pragma once

#include "harness.h"

#include "gst/base/gstclvframe.h"

typedef void (*ProbeHook) (GstClvFrame *frame);

/* An analyser that calls @analyse. */
GstHarness *probe_analyser_new (ProbeHook analyse);
/* A filter that calls @analyse, holds @delay frames, and then copies each and
 * calls @render. Either hook may be NULL. */
GstHarness *probe_filter_new (ProbeHook analyse, guint delay, ProbeHook render);
