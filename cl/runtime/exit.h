/* SPDX-License-Identifier: MIT */
/* Keeps exit() from destroying the driver's compiler under a thread that is
 * using it, which would crash the process. All of it is thread safe. */
#pragma once

#include <glib.h>

/* Has exit() wait for the compiles in progress. This works for an exit from the
 * main thread, and only once that thread has called it. */
void clv_exit_watch (void);

/* Bracket a compile, from any two threads. The first fails with
 * CLV_ERROR_INTERRUPTED once the process has begun to exit. */
gboolean clv_exit_hold (GError **error);
void clv_exit_release (void);

gboolean clv_exit_has_begun (void);
