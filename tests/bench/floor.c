/* SPDX-License-Identifier: MIT */
#include "floor.h"

#include "samples.h"

#include "cl/runtime/kernel.h"
#include "tests/support/support.h"

#include "floor.cl.h"

#define ROUNDS 512
#define LAUNCHES 20

typedef struct
{
  ClvQueue *queue;
  ClvKernel *copy, *compute;
  ClvArray in, out;
  /* What one run does: launches, work-items, and each one's loop count. */
  int launches, items, count;
} Probe;

static void
run_copy (gpointer data)
{
  Probe *probe = data;

  for (int i = 0; i < probe->launches; i++)
    clv_launch (probe->copy, probe->items, 1, CLV_ARRAY (&probe->in),
        CLV_ARRAY (&probe->out), CLV_INT (probe->count));
  test_finish (probe->queue);
}

static void
run_compute (gpointer data)
{
  Probe *probe = data;

  clv_launch (probe->compute, probe->items, 1, CLV_ARRAY (&probe->out),
      CLV_INT (probe->count), CLV_FLOAT (0.5F));
  test_finish (probe->queue);
}

static double
time_probe (
    Probe *probe, void (*run) (gpointer), int launches, int items, int count)
{
  probe->launches = launches;
  probe->items = items;
  probe->count = count;
  return samples_median_of (15, run, probe);
}

Floor
floor_measure (ClvQueue *queue)
{
  gboolean cpu = queue->device->is_cpu;
  int size = cpu ? 4 << 20 : 16 << 20, run = cpu ? 4096 : 1;
  int items = (cpu ? 256 : 4096) * (int) queue->device->compute_units;
  ClvProgram *program = clv_program_new (queue, CLV_SOURCES (floor_cl), " ");
  Probe probe = { queue, clv_program_kernel (program, "copy", cpu ? 1 : 256, 1),
    clv_program_kernel (program, "compute", cpu ? 1 : 256, 1) };
  Floor floor;

  /* Written, because untouched pages would all be the same page of zeros. */
  g_autofree guint8 *zeros = g_malloc0 (size);
  clv_array_upload (queue, &probe.in, zeros, size);
  clv_array_ensure (queue, &probe.out, size);

  floor.round_trip = time_probe (&probe, run_copy, 1, 1, 0);
  floor.launch =
      (time_probe (&probe, run_copy, LAUNCHES + 1, 1, 0) - floor.round_trip) /
      LAUNCHES;
  floor.byte = (time_probe (&probe, run_copy, LAUNCHES, size / 16 / run, run) -
                   floor.round_trip) /
      (2.0 * size * LAUNCHES);
  floor.operation =
      (time_probe (&probe, run_compute, 1, items, ROUNDS) - floor.round_trip) /
      (64.0 * ROUNDS * items);

  clv_array_clear (queue, &probe.in);
  clv_array_clear (queue, &probe.out);
  clv_program_free (program);
  return floor;
}

double
floor_time (const Floor *floor, double launches, double bytes,
    double operations, const char **bound)
{
  double launching = (launches - 1) * floor->launch;
  double moving = bytes * floor->byte;
  double computing = operations * floor->operation;
  double longest = MAX (launching, MAX (moving, computing));

  if (longest == launching || longest < floor->round_trip)
    *bound = "launches";
  else
    *bound = longest == moving ? "bytes" : "arithmetic";
  return floor->round_trip + longest;
}
