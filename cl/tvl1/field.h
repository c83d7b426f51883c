/* SPDX-License-Identifier: MIT */
/* The flow field that the solver writes: a plane of float pairs (dx, dy) whose
 * rows are not padded. Its grid covers the frame edge to edge and may be
 * coarser than the frame; the vectors are in the frame's pixels either way. */
#pragma once

#define CLV_FLOW_PIXEL_SIZE ((int) (2 * sizeof (float)))
