/* SPDX-License-Identifier: MIT */
/* The detector's constants, for the kernels and their reference. Levels have 8
 * bits, lengths are in pixels of the grid, and times are in seconds. */
#pragma once

/* The deviation that a residual is granted before any has been learned. */
#define LUMA_NOISE 2.0f
#define CHROMA_NOISE 1.2f
#define TEXTURE_NOISE 1.2f
/* And in addition, as a share of the background's intensity, saturation and
 * gradient. Where the picture is darker, but no more than a soft shadow makes
 * it, the first of these counts twice. */
#define LUMA_SHARE 0.03f
#define CHROMA_SHARE 0.05f
#define TEXTURE_SHARE 0.2f
#define SOFT_SHADOW 0.5f
/* A change of light is known only to this share of itself, and may tint even
 * grey as if it had this saturation. */
#define LIGHT_DOUBT 0.5f
#define LIGHT_TINT 20.0f
/* Unrest beyond the usual counts this many times, as it comes in blotches that
 * do not average out as noise does. */
#define UNREST_WEIGHT 2.0f
/* The squared saturation of a picture that has no colour. */
#define COLOURLESS 0.3f
/* How far the background may be out of place, under a still camera. */
#define SLACK 0.4f

/* The sum of squared scores at which a pixel differs. Its evidence is counted
 * in hundredths of that, up to a limit, so that no one pixel decides. */
#define DIFFERING 12.25f
#define EVIDENCE_UNIT 100
#define MAX_EVIDENCE 250
/* The squared scores that are striking, and that count as recent change. */
#define STRIKING_TEXTURE 22.0f
#define STRIKING_CHROMA 40.0f
#define CHANGING 9.0f
/* This share of the luma score adds to the first, since noise hides an edge
 * long before it hides the step. */
#define STRIKING_LUMA_SHARE 0.15f
/* A shadow keeps the hue to within the first of these, and from its far edge
 * inwards grows no brighter than the second in two rows. */
#define SHADOW_TINT 10.0f
#define SHADOW_RISE 6.0f

/* The time constants of learning. */
#define MEAN_TIME 1.5f
#define MOVED_MEAN_TIME 0.5f
#define VARIANCE_TIME 4.0f
#define RECENT_TIME 0.25f
/* The same at an edge that the background lacks, so that it counts as changing
 * even if it creeps. */
#define RECENT_EDGE_TIME 0.8f
#define STOPPED_MEAN_TIME 0.5f
#define COVERED_MEAN_TIME 30.0f
#define COVERED_VARIANCE_TIME 300.0f
/* A square that is learned is at most this many times its variance. */
#define MAX_SURPRISE 9.0f
/* A pixel that has been seen for less than this only learns. */
#define MIN_AGE 0.4f
/* The age that stands for having never been seen. */
#define UNSEEN 0.02f
/* So many of the outermost pixels are not trusted: cameras and codecs leave
 * lines there, which do not move with the scene. */
#define FRAME_EDGE 2

/* A region needs this share of its pixels to be striking, or, if that is less,
 * this many times the root of its area, as the inside may be plain. */
#define STRIKING_SHARE 0.15f
#define STRIKING_OUTLINE 3.0f
/* The same for changing pixels, without which it has stopped. */
#define CHANGING_SHARE 0.1f
#define CHANGING_OUTLINE 2.0f
/* Smoothing and gradients widen a region, so a rim is taken off it: 1 pixel,
 * and 1 more from each of these areas on. Small regions have thin limbs to
 * spare. */
#define MEDIUM_REGION 400
#define LARGE_REGION 900
/* Shadows are sought in this lowest share of a region's height. */
#define GROUND_SHARE 0.2f
