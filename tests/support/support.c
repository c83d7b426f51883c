/* SPDX-License-Identifier: MIT */
#include "support.h"

#include <stdio.h>

typedef struct
{
  TestVariantFunc func;
  ClvVariant variant;
} VariantTest;

ClvDevice *
test_device (void)
{
  static ClvDevice *device;

  if (!device) {
    g_autoptr (GError) error = NULL;
    cl_device_id id = clv_discover (NULL, &error);

    g_assert_no_error (error);
    device = clv_device_new (id, NULL, &error);
    g_assert_no_error (error);
    printf ("# device: %s\n", device->name);
  }
  return device;
}

guint32
test_seed (void)
{
  static gboolean printed;
  const char *chosen = g_getenv ("CLV_TEST_SEED");
  guint32 seed = chosen ? g_ascii_strtoull (chosen, NULL, 10) : 1;

  if (!printed) {
    printed = TRUE;
    printf ("# CLV_TEST_SEED=%u\n", seed);
    fflush (stdout);
  }
  return seed;
}

static GRand *
generator (void)
{
  static GRand *rand;

  if (!rand)
    rand = g_rand_new_with_seed (test_seed ());
  return rand;
}

int
test_random_int (int low, int high)
{
  return g_rand_int_range (generator (), low, high + 1);
}

double
test_random_double (double low, double high)
{
  return g_rand_double_range (generator (), low, high);
}

gboolean
test_quick (void)
{
  return g_getenv ("CLV_TEST_QUICK") != NULL;
}

gboolean
test_soaking (void)
{
  return g_getenv ("CLV_SOAK_SECONDS") != NULL;
}

void
test_finish (ClvQueue *queue)
{
  g_autoptr (GError) error = NULL;

  clv_queue_note (queue, clFinish (queue->handle), "clFinish");
  clv_queue_check (queue, &error);
  g_assert_no_error (error);
}

gpointer
test_download (ClvQueue *queue, const ClvArray *array)
{
  gpointer data = g_malloc (array->size);

  test_finish (queue);
  g_assert_cmpint (clEnqueueReadBuffer (queue->handle, array->mem, CL_TRUE, 0,
                       array->size, data, 0, NULL, NULL),
      ==, CL_SUCCESS);
  return data;
}

static void
run_variant (gconstpointer data)
{
  const VariantTest *test = data;
  g_autoptr (GError) error = NULL;
  g_autoptr (ClvQueue) queue = clv_queue_new (test_device (), FALSE, &error);

  g_assert_no_error (error);
  if (queue->variant == CLV_VARIANT_MALI && test->variant != CLV_VARIANT_MALI) {
    g_test_skip ("A small GPU need not be large enough for the other variants");
    return;
  }
  queue->variant = test->variant;
  g_rand_set_seed (generator (), test_seed ());
  test->func (queue);
  test_finish (queue);
  g_assert_cmpuint (queue->allocated, ==, 0);
}

void
test_add_variants (const char *path, TestVariantFunc func)
{
  const char *forced = g_getenv ("GST_CLV_VARIANT");
  guint added = 0;

  for (ClvVariant variant = 0; variant < CLV_N_VARIANTS; variant++) {
    if (forced && *forced && !g_str_equal (forced, clv_variant_name (variant)))
      continue;
    g_autofree char *name =
        g_strconcat (path, "/", clv_variant_name (variant), NULL);
    VariantTest *test = g_new (VariantTest, 1);

    *test = (VariantTest){ func, variant };
    g_test_add_data_func_full (name, test, run_variant, g_free);
    added++;
  }
  if (added == 0)
    g_error ("GST_CLV_VARIANT is \"%s\", not cpu, gpu or mali", forced);
}
