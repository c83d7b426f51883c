/* SPDX-License-Identifier: MIT */
#pragma once

#include "plane.h"

/* A built program with the kernels taken from it, all bound to one queue. */
typedef struct _ClvProgram ClvProgram;
typedef struct _ClvKernel ClvKernel;

/* Starts to build prelude.cl followed by @sources, or to find the result in the
 * device's cache or on disk. @options is a printf format; keep floats out of
 * it, as they follow the locale. Programs that are all made before a kernel is
 * taken from any are compiled side by side. */
ClvProgram *clv_program_new (ClvQueue *queue, const char *const *sources,
    const char *options, ...) G_GNUC_PRINTF (3, 4);
/* Frees its kernels too. Launches already enqueued still run. */
void clv_program_free (ClvProgram *program);

#define CLV_SOURCES(...) ((const char *const[]){ __VA_ARGS__, NULL })

/* A kernel of @program, which owns it. @name must be a literal. It runs in
 * work-groups of @group_x by @group_y, halved (y first) until the driver
 * allows it. Keep them independent of the frame: PoCL compiles each size. If
 * the device is too small for it, the queue fails with CLV_ERROR_UNFIT.
 * Blocks while the program compiles, unless the queue is interrupted. */
ClvKernel *clv_program_kernel (
    ClvProgram *program, const char *name, int group_x, int group_y);

/* Says about how many arithmetic operations the coming launches take for each
 * work-item, or for each group if they are launched by groups. The default
 * follows the size of the arguments, which misses work that settings multiply.
 *
 * A launch beyond the device's budget is split into several with a global
 * offset. A kernel therefore uses group_index() for get_group_id(), and neither
 * get_num_groups() nor get_global_size(). The exception is one that is launched
 * by groups and has no cost, which is never split. */
void clv_kernel_set_cost (ClvKernel *kernel, double operations);

typedef enum
{
  CLV_ARG_END,
  CLV_ARG_VALUE,
  CLV_ARG_ARRAY,
  CLV_ARG_PLANE,
} ClvArgKind;

typedef struct
{
  ClvArgKind kind;
  gconstpointer value;
  /* Of a value, in bytes. */
  gsize size;
} ClvArg;

/* clang-format off */
/* A const ClvPlane *, for IN_PLANE() or OUT_PLANE() in the kernel. */
#define CLV_IN(plane) { CLV_ARG_PLANE, (plane) }
#define CLV_OUT(plane) { CLV_ARG_PLANE, (plane) }
/* A const ClvArray *, for a pointer. An array without memory gives NULL. */
#define CLV_ARRAY(array) { CLV_ARG_ARRAY, (array) }
#define CLV_INT(x) { CLV_ARG_VALUE, &(cl_int){ (x) }, sizeof (cl_int) }
#define CLV_FLOAT(x) { CLV_ARG_VALUE, &(cl_float){ (x) }, sizeof (cl_float) }
/* Any variable, by value: a struct, or a vector such as ClvScaling. */
#define CLV_VALUE(variable) { CLV_ARG_VALUE, &(variable), sizeof (variable) }

/* Enqueues at least @x by @y work-items, rounded up to whole groups, with the
 * arguments above. Nothing is enqueued if either is 0. */
#define clv_launch(kernel, x, y, ...) \
  clv_kernel_launch (kernel, x, y, FALSE, (const ClvArg[]){ __VA_ARGS__, { CLV_ARG_END } })
/* The same with @x by @y work-groups. */
#define clv_launch_groups(kernel, x, y, ...) \
  clv_kernel_launch (kernel, x, y, TRUE, (const ClvArg[]){ __VA_ARGS__, { CLV_ARG_END } })
/* clang-format on */

void clv_kernel_launch (
    ClvKernel *kernel, int x, int y, gboolean groups, const ClvArg *args);
