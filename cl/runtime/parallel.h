/* SPDX-License-Identifier: MIT */
/* Shares out work on the host among its cores. */
#pragma once

#include <glib.h>

typedef void (*ClvPartFunc) (gpointer data, int part);

/* Calls @func for each part from 0 to before @n_parts, in any order, and
 * returns when all are done. They run on up to @n_threads, of which this is
 * one. Waking another takes tens of microseconds. */
void clv_parallel_for (
    int n_parts, int n_threads, ClvPartFunc func, gpointer data);
