/* SPDX-License-Identifier: MIT */
/* Random pipelines, and the video that goes into them. */
#pragma once

#include "harness.h"

#define RECIPE_N_SHAPES 3
#define RECIPE_FRAMES_PER_SHAPE 3
#define RECIPE_N_FRAMES (RECIPE_N_SHAPES * RECIPE_FRAMES_PER_SHAPE)

typedef struct
{
  /* From "appsrc name=src" to fakesinks. Each identity is to edit frames. */
  char *launch;
  /* The video changes from one format, size and layout to the next. */
  Picture *shapes[RECIPE_N_SHAPES];
} Recipe;

/* @few_formats keeps down the number of kernels to compile. */
Recipe *recipe_new (gboolean few_formats);
void recipe_free (Recipe *recipe);

/* Sets the properties of one of our elements, as @choice decides, to values
 * that suit any frame. Does nothing to other elements. */
void recipe_change_properties (GstElement *element, guint choice);

gboolean recipe_is_ours (GstElement *element);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Recipe, recipe_free)
