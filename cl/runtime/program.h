/* SPDX-License-Identifier: MIT */
#pragma once

#include "queue.h"

/* A program that is built or being built. A device builds each at most once. */
typedef struct _ClvBuild ClvBuild;

/* Starts on the program made of prelude.cl and the NULL-terminated @sources.
 * Does not block. Returns NULL if @queue has failed. */
ClvBuild *clv_build_start (
    ClvQueue *queue, const char *const *sources, const char *options);
/* Takes @build, and blocks until it is done or @queue is interrupted. Returns
 * the program, which belongs to the device, or NULL if @queue has failed. */
cl_program clv_build_finish (ClvQueue *queue, ClvBuild *build);
