/* SPDX-License-Identifier: MIT */
/* Measures the shake that the background's homography leaves, such as the
 * wobble of a rolling shutter. */
#pragma once

#include "field.h"

#include "cl/camera/camera.h"

/* Brings @shake, the motion of the picture's parts besides the homography, from
 * the frame before @fit's to that frame. It starts as zero. @rate frames make a
 * second. */
void clv_shake_update (ClvField *shake, const ClvCameraFit *fit, double rate);
