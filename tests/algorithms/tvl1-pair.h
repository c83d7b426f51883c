/* SPDX-License-Identifier: MIT */
/* Running flow on two pictures with known motion. */
#pragma once

#include "cl/tvl1/tvl1.h"
#include "tests/support/scene.h"

typedef struct
{
  Picture *first, *second;
  View motion;
} Pair;

Pair pair_of (const Texture *texture, int width, int height, View motion);
/* The same with a random texture. */
Pair pair_new (int width, int height, View motion);
void pair_clear (Pair *pair);

/* Runs on @picture. Returns its field as a picture of bytes, or NULL. */
Picture *push (ClvQueue *queue, ClvTvl1 *tvl1, const ClvTvl1Params *params,
    Picture *picture);
/* The field of @pair, from a new object. */
Picture *flow_of (
    ClvQueue *queue, const ClvTvl1Params *params, const Pair *pair);

const float *vectors (const Picture *field);
int count_vectors (const Picture *field);
/* Only of a field that was made with a confidence. */
const float *confidences (const Picture *field);
gboolean same_bytes (const Picture *a, const Picture *b);

/* The mean endpoint error over the points that stay in view. */
double endpoint_error (const Picture *field, const Pair *pair);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Pair, pair_clear)
