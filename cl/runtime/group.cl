/* SPDX-License-Identifier: MIT */
/* Memory that the items of a work-group share.
 *
 * A Mali's local memory is ordinary cached RAM, and Panfrost may reserve it for
 * every group of a launch on every core. So `mali` kernels with many groups
 * take their share of a buffer instead, which the host passes in. */

#ifdef VARIANT_MALI
#define GROUP_MEMORY __global
#define GROUP_FENCE CLK_GLOBAL_MEM_FENCE
#else
#define GROUP_MEMORY __local
#define GROUP_FENCE CLK_LOCAL_MEM_FENCE
#endif

/* Stops the build if @type is larger than the @size that the host allows. */
#define ASSERT_FITS(type, size) \
  typedef char type##Fits[sizeof (type) <= (size) ? 1 : -1] \
      __attribute__ ((unused))
