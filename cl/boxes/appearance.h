/* SPDX-License-Identifier: MIT */
/* What an object looks like, and where it is in a window. Host code. */
#pragma once

#include "window.h"

#include <glib.h>

/* Colours are counted in 8 levels of Y and 32 each of U and V. */
#define CLV_APPEARANCE_COLORS (8 * 32 * 32)

typedef struct
{
  /* The box's cells: Y, U and V. */
  float template[3][CLV_BOX_CELLS][CLV_BOX_CELLS];
  /* For each colour, from 0 to 255: how likely a cell of it is the object's. */
  guint8 belonging[CLV_APPEARANCE_COLORS];
} ClvAppearance;

/* Starts afresh from a window around a box that is known to be right. */
void clv_appearance_learn (ClvAppearance *appearance, const ClvWindow *window);

/* Finds how far the object lies from the window's middle, in widths and heights
 * of the box, and adapts to how it looks there. Returns FALSE, and changes
 * nothing, if no place stands out, as when the object is hidden. */
gboolean clv_appearance_find (
    ClvAppearance *appearance, const ClvWindow *window, double shift[2]);
