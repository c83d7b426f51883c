/* SPDX-License-Identifier: MIT */
/* REPEAT() is a short loop around loads. Unrolled, it would have a Mali do them
 * all at once, and pay for the registers with half of its threads. Mesa unrolls
 * it in spite of the pragma unless ROLLED() hides the count: no launch has a
 * third dimension. */
#ifdef VARIANT_MALI
#define ROLLED(count) ((count) * (int) get_num_groups (2))
#define REPEAT(i, count) \
  _Pragma ("nounroll") for (int i = 0; i < ROLLED (count); i++)
#else
#define ROLLED(count) (count)
#define REPEAT(i, count) _Pragma ("unroll") for (int i = 0; i < (count); i++)
#endif
