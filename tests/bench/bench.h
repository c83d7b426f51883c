/* SPDX-License-Identifier: MIT */
/* Times one algorithm beside its peers, and prints a row about it. */
#pragma once

#include "footage.h"

/* One case, with one kernel variant. */
typedef struct _Bench Bench;

typedef struct
{
  const char *name;
  /* Sets the job up, then calls bench_add_peers(), bench_measure() and
   * bench_compare(). */
  void (*run) (Bench *bench, gconstpointer settings);
  gconstpointer settings;
  /* How many times faster than OpenCV it should be: on a CPU device than its
   * native code, on a GPU than its OpenCL path. 0 for no target. */
  double cpu_target, gpu_target;
} BenchCase;

/* Each ends with an entry without a name. */
extern const BenchCase bench_resize_cases[];
extern const BenchCase bench_bilateral_cases[];
extern const BenchCase bench_fast_cases[];
extern const BenchCase bench_lk_cases[];
extern const BenchCase bench_camera_cases[];
extern const BenchCase bench_tvl1_cases[];
extern const BenchCase bench_warp_cases[];
extern const BenchCase bench_detect_cases[];

ClvQueue *bench_queue (Bench *bench);

/* Adds a contender from each installed peer that exports the PeerFactory
 * @symbol and can do @job. Returns the one whose result is the reference,
 * OpenCV's native code, or NULL without OpenCV. It has run once. */
Peer *bench_add_peers (Bench *bench, const char *symbol, gconstpointer job);

/* Times @enqueue and a clFinish() in turns with the peers, and fails if the
 * queue does. @operations is the least arithmetic that the job takes, counting
 * a multiply-add as one, for the floor. */
void bench_measure (Bench *bench, void (*enqueue) (gpointer data),
    gpointer data, double operations);

/* In levels: the largest, and the signed mean. */
typedef struct
{
  int worst;
  double bias;
} BenchDifference;

/* Downloads @ours, which has one plane, and takes @peer's picture from it. */
BenchDifference bench_difference (Bench *bench, Picture *ours, Peer *peer);

/* Reports how our result differs from the reference, and whether that is within
 * the tolerance. One that is not fails the run. */
void bench_compare (Bench *bench, gboolean within, const char *format, ...)
    G_GNUC_PRINTF (3, 4);
