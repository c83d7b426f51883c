/* SPDX-License-Identifier: MIT */
/* Boils frames down to text, so that two ways to a result can be compared. */
#pragma once

#include "harness.h"
#include "registry.h"

#define ANALYSERS "clfast ! cllktracker ! cltvl1flow"
#define ALL_FIVE "clresize width=48 ! clbilateral ! " ANALYSERS

/* Appends checksums of all results that @buffer has. */
gboolean digest_metas (GString *text, GstBuffer *buffer, GError **error);
/* Appends a line with those and a checksum of the pixels. */
void digest_frame (GString *text, GstCaps *caps, GstBuffer *buffer);
/* The same for a buffer that has the harness's current output caps. */
void digest_output (GString *text, GstHarness *h, GstBuffer *buffer);

/* Asserts that a frame in @digest has keypoints, tracks and flow, so that
 * comparing it means something. */
void digest_assert_results (const char *digest);

/* Frame @index of a slow pan across a texture. */
void digest_draw (Picture *picture, int index);

typedef GstBuffer *(*DigestWrapFunc) (const Picture *picture, gpointer data);

/* The digest of @n_frames of the pan, drawn into @picture, put in buffers by
 * @wrap (or harness_buffer(), if NULL) and pushed through @h. */
char *digest_run (GstHarness *h, Picture *picture, int n_frames,
    DigestWrapFunc wrap, gpointer data);
/* The same for a new harness and tidy frames of @shape's format and size. */
char *digest_expected (const char *launch, const Picture *shape, int n_frames);
