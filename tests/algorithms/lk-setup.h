/* SPDX-License-Identifier: MIT */
/* Pictures and tracks for the tests of the searches. */
#pragma once

#include "tests/support/tracking.h"

static const View still = { 0 };

Texture *usual_texture (guint32 seed);
Picture *draw (const Texture *texture, int width, int height, View view);

/* Starts @count tracks anywhere at least @border pixels inside @picture. */
Tracking *start_anywhere (ClvQueue *queue, ClvLkParams params, Picture *picture,
    guint count, int border);

ClvLkParams defaults (ClvLkMethod method);
