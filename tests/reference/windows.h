/* SPDX-License-Identifier: MIT */
#pragma once

#include "cl/boxes/windows.h"
#include "tests/support/picture.h"

/* The window around @box in an NV12 @picture. */
ClvWindow reference_window (const Picture *picture, ClvBox box);
