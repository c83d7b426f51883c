/* SPDX-License-Identifier: MIT */
/* Holds the view of a camera that sways about one place. */
#pragma once

#include "cl/camera/camera.h"
#include "cl/path/path.h"

typedef struct _ClvTripod ClvTripod;

ClvTripod *clv_tripod_new (void);
void clv_tripod_free (ClvTripod *tripod);

/* Returns a frame's correction, as clv_path_pop() does, given its @step and the
 * @fit to its tracks. The first frame's view is the one that is held. */
ClvMotion clv_tripod_hold (ClvTripod *tripod, const ClvPathParams *params,
    const ClvPathStep *step, const ClvCameraFit *fit);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClvTripod, clv_tripod_free)
