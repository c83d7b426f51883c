/* SPDX-License-Identifier: MIT */
#pragma once

#include "queue.h"

/* The program made of prelude.cl and the NULL-terminated @sources, or NULL once
 * it has failed @queue. It belongs to the device, which builds it at most once.
 * Blocks while this program is built, unless the queue is interrupted. */
cl_program clv_program_get (
    ClvQueue *queue, const char *const *sources, const char *options);
