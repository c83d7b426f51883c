/* SPDX-License-Identifier: MIT */
/* The formats and colours that clresize can turn others into, and which of them
 * it chooses. Sizes are left to gstclvscalecaps.h. */
#pragma once

#include <gst/gst.h>

/* What the other pad may have within @filter, if the pad with @direction has
 * the plain @caps. */
GstCaps *gst_clv_convert_caps_transform (
    GstCaps *caps, GstPadDirection direction, GstCaps *filter);

/* Takes @othercaps, and narrows them to the format and colours that lose
 * least of the fixed @caps. */
GstCaps *gst_clv_convert_caps_fixate (const GstCaps *caps, GstCaps *othercaps);
