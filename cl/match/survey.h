/* SPDX-License-Identifier: MIT */
/* What the matcher finds out about a pair of pictures as a whole. C and OpenCL
 * C both compile this file. */
#pragma once

typedef struct
{
  /* The standard deviation of the pictures' noise, in grey levels. */
  float noise;
  /* Whether the pictures show different things, or one of them is blank. */
  int cut;
} ClvSurvey;
