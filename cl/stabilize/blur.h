/* SPDX-License-Identifier: MIT */
#pragma once

#include "cl/camera/camera.h"

/* For a frame that no motion could be fitted to: whether it only is blurred,
 * and if so roughly its @shift, centred in @extent. */
gboolean clv_blur_find_shift (const ClvTrack *tracks, int n_tracks,
    const ClvExtent *extent, ClvMotion *shift);
