/* SPDX-License-Identifier: MIT */
/* Colour between formats, after ITU-T H.273. With R, G, B and Y from 0 to 1,
 *
 *   Y = Kr R + (1 - Kr - Kb) G + Kb B
 *   U = (B - Y) / (2 - 2 Kb)
 *   V = (R - Y) / (2 - 2 Kr)
 *
 * and at a depth of n bits their levels are
 *
 *                    limited range              full range
 *   R, G, B and Y    (16 + 219 Y) 2^(n - 8)     (2^n - 1) Y
 *   U and V          (128 + 224 U) 2^(n - 8)    2^(n - 1) + (2^n - 1) U
 *
 * Grey is Y alone. Primaries and transfer functions are never converted. */
#pragma once

#include "format.h"

/* Row c takes the levels of the three components of one format, and a 1, to the
 * level of component c of another. A component that has no share in the result
 * has a factor of exactly 0. */
typedef struct
{
  double rows[3][4];
} ClvColorMatrix;

/* Between grey and YUV, luma is kept whatever the two matrices are. */
ClvColorMatrix clv_color_matrix (const ClvFormat *from,
    const ClvYuvMatrix *from_matrix, const ClvFormat *to,
    const ClvYuvMatrix *to_matrix);
/* The same from full-range RGB of 8 bits. */
ClvColorMatrix clv_color_matrix_from_rgb (
    const ClvFormat *to, const ClvYuvMatrix *to_matrix);

/* The colour 0xAARRGGBB as a sample for each component of @format, padding bits
 * included. The fourth is the alpha. */
void clv_color_from_argb (const ClvFormat *format, const ClvYuvMatrix *matrix,
    guint32 argb, guint32 samples[4]);
