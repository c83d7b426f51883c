/* SPDX-License-Identifier: MIT */
/* PoCL loads a kernel again when it is launched on a wider grid than before. If
 * another queue, of any context, is running the kernel just then, PoCL releases
 * the wrong copy and aborts. So on a CPU, such launches take turns. */
#pragma once

#include "queue.h"

/* Bracket the enqueuing of @kernel, a name that outlives @queue. They block
 * only around a launch that is @wider than the queue's earlier ones, and only
 * if another queue has launched the kernel too. */
void clv_turn_begin (ClvQueue *queue, const char *kernel, gboolean wider);
void clv_turn_end (ClvQueue *queue, const char *kernel, gboolean wider);

/* For a queue that is empty and about to go. */
void clv_turns_forget (const ClvQueue *queue);
