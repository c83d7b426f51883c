/* SPDX-License-Identifier: MIT */
/* Each prints one table about whole pipelines. */
#pragma once

#include "measure.h"

#define TRACKER "clfast ! cllktracker"
#define ALL_FIVE "clresize height=720 ! clbilateral ! " TRACKER " ! cltvl1flow"

/* clboxtracker beside MedianFlow. */
void bench_boxes (const BenchOptions *options);
/* Frames a second and latency, beside videoscale and with several streams. */
void bench_pipelines (const BenchOptions *options);
void bench_stabilize (const BenchOptions *options, gboolean with_peers);
/* From starting a process to its first results, with empty and full caches. */
void bench_start_up (char **environment);
/* Time and memory of each element from 480p to 8K. */
void bench_growth (const BenchOptions *options);
/* clresize beside videoconvert and videoscale. */
void bench_conversions (const BenchOptions *options);
