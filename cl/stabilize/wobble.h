/* SPDX-License-Identifier: MIT */
/* Plans the mesh that takes the wobble out. Frames go in and come out in order,
 * as with ClvPath. */
#pragma once

#include "field.h"

typedef struct _ClvWobble ClvWobble;

ClvWobble *clv_wobble_new (void);
void clv_wobble_free (ClvWobble *wobble);

/* @motion is that of the picture's parts, from the previous frame. */
void clv_wobble_push (ClvWobble *wobble, const ClvField *motion);
/* Takes out the oldest frame, and returns how far each part of it is from its
 * place on a smooth path. @rate frames make a second. */
ClvField clv_wobble_pop (ClvWobble *wobble, double rate);
