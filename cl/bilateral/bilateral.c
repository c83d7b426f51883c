/* SPDX-License-Identifier: MIT */
/* The bilateral filter (C. Tomasi and R. Manduchi, "Bilateral filtering for
 * gray and color images", 1998). Each pixel p becomes a weighted mean of the
 * pixels q in the disc around it,
 *
 *   out (p) = sum of w (p, q) in (q)  /  sum of w (p, q)
 *   w (p, q) = exp (-|p - q|² / 2 sigma_space² - d (p, q)² / 2 sigma_color²)
 *
 * where d is the sum over the channels of |in (p) - in (q)|, as in OpenCV. R, G
 * and B are one image of three channels; YUV is one of Y, and one of U and V.
 * Beyond an edge the picture is mirrored, without repeating the edge. */
#include "bilateral.h"

#include "cl/runtime/kernel.h"

#include "bilateral-cpu.cl.h"
#include "bilateral-gpu.cl.h"
#include "bilateral.cl.h"

#include <math.h>

#define MAX_CHANNELS 3

/* Beyond these a sigma makes no difference to an 8-bit result, and within them
 * nothing overflows a float. */
#define MIN_SIGMA 0.05
#define MAX_SIGMA 1e6

/* The work-group on a GPU. */
#define GROUP_X 32
#define GROUP_Y 4

/* The radius that has a kernel of its own on a Mali. */
#define UNROLLED_RADIUS 2

/* Rows in a CPU tile, those above and below its band included. */
#define TILE_HEIGHT 40
/* The most that the rows in a band times the area of the window may come to.
 * That keeps a work-item within the 65535 loop iterations that llvmpipe allows.
 */
#define MAX_BAND_WORK 6000

struct _ClvBilateral
{
  ClvQueue *queue;
  /* By the number of channels less one, each built when first needed. */
  ClvProgram *programs[MAX_CHANNELS];
  ClvKernel *kernels[MAX_CHANNELS], *unrolled[MAX_CHANNELS];
};

/* Components that are filtered together. */
typedef struct
{
  int channels;
  /* Each starts at its first sample. The second is V; R, G and B are the three
   * bytes from the start of the first. */
  ClvPlane planes[2];
  /* Bytes from one sample to the next. */
  int step;
  /* Where a pixel's alpha or padding byte lies from its colours, or 0. */
  int alpha_at;
} Image;

/* As in bilateral.cl. */
typedef struct
{
  cl_uint2 extents;
  cl_int radius;
  cl_float color_scale;
  cl_float space_scale;
} Window;

ClvBilateral *
clv_bilateral_new (ClvQueue *queue)
{
  ClvBilateral *bilateral = g_new0 (ClvBilateral, 1);

  bilateral->queue = queue;
  return bilateral;
}

void
clv_bilateral_free (ClvBilateral *bilateral)
{
  for (int i = 0; i < MAX_CHANNELS; i++)
    clv_program_free (bilateral->programs[i]);
  g_free (bilateral);
}

/* k such that a Gaussian of @sigma is 2^(-k x²). */
static double
gaussian_scale (double sigma)
{
  sigma = fmin (fmax (sigma, MIN_SIGMA), MAX_SIGMA);
  return 1 / (2 * G_LN2 * sigma * sigma);
}

/* A radius of 0 copies. */
static Window
make_window (const ClvBilateralParams *params, int radius)
{
  Window window = {
    .radius = radius,
    .color_scale = sqrt (gaussian_scale (params->sigma_color)),
    .space_scale = gaussian_scale (params->sigma_space),
  };

  for (int i = 0; i <= radius; i++) {
    int extent = (int) sqrt (radius * radius - i * i);

    window.extents.s[i / 8] |= (cl_uint) extent << 4 * (i % 8);
  }
  return window;
}

static ClvPlane
component_plane (const ClvFrame *frame, int index)
{
  const ClvComponent *component = &frame->format->components[index];
  ClvPlane plane = frame->planes[component->plane];

  plane.offset += component->offset;
  plane.width = clv_subsampled (frame->width, component->shift_x);
  plane.pixel_size = 1;
  return plane;
}

/* Y, or R, G and B, whose order makes no difference to the filter. */
static Image
main_image (const ClvFrame *frame)
{
  const ClvComponent *components = frame->format->components;
  Image image = { 1, { component_plane (frame, 0) }, components[0].step };

  if (frame->format->model == CLV_MODEL_RGB) {
    image.channels = 3;
    image.planes[0] = frame->planes[0];
    image.planes[0].offset += components[1].offset - 1;
    if (image.step == 4)
      image.alpha_at = components[3].offset == 0 ? -1 : 3;
  }
  return image;
}

static Image
chroma_image (const ClvFrame *frame)
{
  return (Image){ 2, { component_plane (frame, 1), component_plane (frame, 2) },
    frame->format->components[1].step };
}

/* The Y that fills the last pair of a packed 4:2:2 row of odd width. */
static Image
filler_image (const ClvFrame *frame)
{
  Image image = main_image (frame);

  image.planes[0].offset += frame->width * image.step;
  image.planes[0].width = 1;
  return image;
}

/* The pixels that a work-item filters: columns of a tile on a CPU, else rows of
 * a strip. A group's strips must fit in CLV_GPU_LOCAL_MEMORY, and on a Mali one
 * must fit in 32 registers. */
static int
item_size (ClvVariant variant, int channels)
{
  static const int sizes[CLV_N_VARIANTS][MAX_CHANNELS] = {
    [CLV_VARIANT_CPU] = { 128, 64, 64 },
    [CLV_VARIANT_GPU] = { 12, 4, 3 },
    [CLV_VARIANT_MALI] = { 4, 2, 1 },
  };

  return sizes[variant][channels - 1];
}

static void
build_kernels (ClvBilateral *bilateral, int channels)
{
  ClvQueue *queue = bilateral->queue;
  ClvProgram **program = &bilateral->programs[channels - 1];
  ClvKernel **kernel = &bilateral->kernels[channels - 1];
  int size = item_size (queue->variant, channels);

  if (queue->variant == CLV_VARIANT_CPU) {
    *program =
        clv_program_new (queue, CLV_SOURCES (bilateral_cl, bilateral_cpu_cl),
            "-DCHANNELS=%d -DTILE_WIDTH=%d -DTILE_HEIGHT=%d", channels, size,
            TILE_HEIGHT);
    *kernel = clv_program_kernel (*program, "bilateral", 1, 1);
  } else {
    *program =
        clv_program_new (queue, CLV_SOURCES (bilateral_cl, bilateral_gpu_cl),
            "-DCHANNELS=%d -DSTRIP=%d -DGROUP_X=%d -DGROUP_Y=%d "
            "-DUNROLLED_RADIUS=%d",
            channels, size, GROUP_X, GROUP_Y, UNROLLED_RADIUS);
    *kernel = clv_program_kernel (*program, "bilateral", GROUP_X, GROUP_Y);
  }
  if (queue->variant == CLV_VARIANT_MALI)
    bilateral->unrolled[channels - 1] =
        clv_program_kernel (*program, "bilateral_unrolled", GROUP_X, GROUP_Y);
}

static ClvKernel *
get_kernel (ClvBilateral *bilateral, int channels, int radius)
{
  if (!bilateral->programs[channels - 1])
    build_kernels (bilateral, channels);

  ClvKernel *unrolled = bilateral->unrolled[channels - 1];
  return unrolled && radius == UNROLLED_RADIUS
      ? unrolled
      : bilateral->kernels[channels - 1];
}

/* For fold() in bilateral.cl. */
static cl_float2
fold_period (int size)
{
  float period = MAX (2 * size - 2, 1);

  return (cl_float2){ { period, 1 / period } };
}

static void
filter (ClvBilateral *bilateral, Window window, Image in, Image out)
{
  ClvVariant variant = bilateral->queue->variant;
  /* The output's, as a field may have no chroma rows to write. */
  int width = out.planes[0].width, height = out.planes[0].height;
  cl_float2 across = fold_period (width), down = fold_period (height);
  int columns = 1, rows = item_size (variant, in.channels);
  int side = 2 * window.radius + 1;
  ClvKernel *kernel = get_kernel (bilateral, in.channels, window.radius);

  if (variant == CLV_VARIANT_CPU) {
    columns = rows;
    rows = MIN (TILE_HEIGHT - 2 * window.radius, MAX_BAND_WORK / (side * side));
  }
  /* A tap takes some operations for its weight, and three for each channel. */
  clv_kernel_set_cost (
      kernel, (double) columns * rows * side * side * (5 + 3 * in.channels));
  clv_launch (kernel, clv_div_up (width, columns), clv_div_up (height, rows),
      CLV_IN (&in.planes[0]), CLV_IN (&in.planes[1]), CLV_OUT (&out.planes[0]),
      CLV_OUT (&out.planes[1]), CLV_INT (width), CLV_INT (height),
      CLV_INT (in.step), CLV_INT (in.alpha_at), CLV_INT (rows),
      CLV_VALUE (across), CLV_VALUE (down), CLV_VALUE (window));
}

void
clv_bilateral_run (ClvBilateral *bilateral, const ClvBilateralParams *params,
    const ClvFrame *in, const ClvFrame *out)
{
  const ClvFormat *format = in->format;

  g_return_if_fail (format->common);
  g_return_if_fail (params->diameter <= CLV_BILATERAL_MAX_DIAMETER);

  Window window = make_window (params, MAX (params->diameter / 2, 1));
  Window copy = make_window (params, 0);

  filter (bilateral, window, main_image (in), main_image (out));
  if (format->model == CLV_MODEL_YUV) {
    filter (bilateral, params->chroma ? window : copy, chroma_image (in),
        chroma_image (out));
    if (format->n_planes == 1 && in->width % 2 == 1)
      filter (bilateral, copy, filler_image (in), filler_image (out));
  }
}
