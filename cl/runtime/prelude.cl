/* SPDX-License-Identifier: MIT */
/* Comes first in every program. The host defines one of VARIANT_CPU,
 * VARIANT_GPU and VARIANT_MALI. */

/* Small helpers must vanish into their callers, or wide vectors are passed
 * through memory. */
#define INLINE static inline __attribute__ ((always_inline))

/* The three parameters that a ClvPlane becomes, and the same as arguments. */
#define IN_PLANE(name) \
  __global const uchar *name, int name##_offset, int name##_stride
#define OUT_PLANE(name) \
  __global uchar *name, int name##_offset, int name##_stride
#define PLANE(name) name, name##_offset, name##_stride

/* Row @y of a plane, as a pointer to @type. */
#define ROW(type, name, y) \
  ((__global type *) (name + (name##_offset + name##_stride * (y))))

/* The records that follow a header of any type. */
#define RECORDS(type, header) ((__global type *) ((header) + 1))

/* get_group_id() in the whole of a launch that may have been split. */
#define group_index(dimension) \
  ((int) (get_group_id (dimension) + \
      (uint) get_global_offset (dimension) / \
          (uint) get_local_size (dimension)))

/* Folds any index into [0, size) without repeating the edge: c b | a b c. */
INLINE int
reflect101 (int i, int size)
{
  if ((uint) i < (uint) size)
    return i;
  if (size == 1)
    return 0;

  int period = 2 * size - 2;

  i = (int) abs (i) % period;
  return i < size ? i : period - i;
}

/* Minimum, maximum and clamp for scalars and vectors of one type. On PoCL the
 * built-ins can be library calls, where a ternary is one instruction. They
 * evaluate their arguments twice, and say nothing about NaN. */
#ifdef VARIANT_CPU
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#else
#define MIN(a, b) min (a, b)
#define MAX(a, b) max (a, b)
#endif
#define CLAMP(x, low, high) MIN (MAX (x, low), high)

/* Has a CPU start loading the cache line at @p, which may be any address. PoCL
 * ignores prefetch(), and older Clangs take no OpenCL pointer for theirs. */
INLINE void
prefetch_line (__global const uchar *p)
{
#if defined(VARIANT_CPU) && __clang_major__ >= 15 && \
    (defined(__x86_64__) || defined(__aarch64__))
  __builtin_prefetch ((const void *) (size_t) p);
#endif
}

/* Qualifies scalars that are read into the lanes of a vector. For AVX-512,
 * LLVM would read them with one gather instruction, which on an Ice Lake Xeon
 * makes resizing several times slower. */
#ifdef __AVX512F__
#define NO_GATHER volatile
#else
#define NO_GATHER
#endif

/* A vector at any address in global memory, or in private memory for the
 * _private forms: load_uchar16 (p), store_float8 (p, v). On a CPU each is one
 * unaligned move, where vloadn and vstoren go element by element. */
#define DEFINE_ACCESS(type, space, suffix) \
  INLINE type load_##type##suffix (space const void *p) \
  { \
    return ((space const Unaligned_##type *) p)->value; \
  } \
  INLINE void store_##type##suffix (space void *p, type value) \
  { \
    ((space Unaligned_##type *) p)->value = value; \
  }
#define DEFINE_UNALIGNED(type) \
  typedef struct __attribute__ ((packed, may_alias)) \
  { \
    type value; \
  } Unaligned_##type; \
  DEFINE_ACCESS (type, __global, ) \
  DEFINE_ACCESS (type, __private, _private)

#ifdef VARIANT_CPU
/* A scalar at any address in @space, for one lane of a vector. */
#define load_lane(space, type, p) \
  (((space const NO_GATHER Unaligned_##type *) (p))->value)

DEFINE_UNALIGNED (ushort)
DEFINE_UNALIGNED (uint)
DEFINE_UNALIGNED (ulong)
DEFINE_UNALIGNED (uchar8)
DEFINE_UNALIGNED (uchar16)
DEFINE_UNALIGNED (ushort8)
DEFINE_UNALIGNED (ushort16)
DEFINE_UNALIGNED (int8)
DEFINE_UNALIGNED (uint8)
DEFINE_UNALIGNED (float4)
DEFINE_UNALIGNED (float8)
DEFINE_UNALIGNED (float16)

/* Eight pixels of three bytes, each in the low bytes of a lane. */
INLINE int8
load_triples (__global const uchar *p)
{
  return (int8) (as_int4 (load_uchar16 (p).s0122345567889abb),
      as_int4 (load_uchar16 (p + 8).s45667899abccdeff));
}

INLINE void
store_triples (__global uchar *p, int8 pixels)
{
  uchar16 low = as_uchar16 (pixels.lo), high = as_uchar16 (pixels.hi);

  store_uchar16 (p, (uchar16) (low.s01245689, low.sacde, high.s0124));
  store_uchar8 (p + 16, high.s5689acde);
}
#endif
