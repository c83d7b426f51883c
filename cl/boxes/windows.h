/* SPDX-License-Identifier: MIT */
/* Brings windows around boxes from a picture on the device to the host. */
#pragma once

#include "window.h"

#include "cl/frame/format.h"

#define CLV_MAX_BOXES 256

/* Its left and top edges and its size, with 0 at the picture's edge. */
typedef struct
{
  double x, y, width, height;
} ClvBox;

typedef struct _ClvWindows ClvWindows;

ClvWindows *clv_windows_new (ClvQueue *queue);
void clv_windows_free (ClvWindows *windows);

/* Waits for a window around each of up to CLV_MAX_BOXES boxes in an NV12
 * @picture of private planes. They are valid until the next call, and NULL if
 * there are none or the queue has failed. */
const ClvWindow *clv_windows_read (ClvWindows *windows, const ClvFrame *picture,
    const ClvBox *boxes, int count);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClvWindows, clv_windows_free)
