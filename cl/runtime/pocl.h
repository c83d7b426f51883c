/* SPDX-License-Identifier: MIT */
/* What PoCL's CPU driver needs that other drivers do not.
 *
 * PoCL generates and loads a kernel's machine code when a launch starts to run,
 * and does so again for a wider grid or a global offset. Before version 6, a
 * launch that ends then gives back the newest copy instead of its own, and the
 * process aborts. So a launch that may load a copy never overlaps a launch of
 * the same kernel from another queue, in any context. */
#pragma once

#include "queue.h"

/* One queue's use of a kernel. It follows the queue's rules for threads. */
typedef struct _ClvPoclKernel ClvPoclKernel;

/* @identity is the same wherever PoCL would use the same machine code. */
ClvPoclKernel *clv_pocl_kernel_new (ClvQueue *queue, const char *identity);
/* Blocks until its last launch has ended. */
void clv_pocl_kernel_free (ClvPoclKernel *kernel);

/* Bracket the enqueuing of a launch, unless the first fails the queue and
 * returns FALSE. @launch is its event, or NULL if it was refused. Only a launch
 * that may load a copy of a shared kernel blocks. */
gboolean clv_pocl_begin_launch (
    ClvPoclKernel *kernel, const size_t offset[2], const size_t size[2]);
void clv_pocl_end_launch (ClvPoclKernel *kernel, cl_event launch);

/* Whether a thread other than @thread has launched a kernel that still exists,
 * as another branch or pipeline would. */
gboolean clv_pocl_is_used_beside (const GThread *thread);

/* Fails unless the process could still allocate what PoCL's compiler needs. */
gboolean clv_pocl_check_headroom (GError **error);
