// SPDX-License-Identifier: MIT
// OpenCV falls back from OpenCL to the CPU in silence, so its launches are
// counted where it calls the driver.
#include "opencv.hpp"

#include <CL/cl.h>

// OpenCV's pointer to the driver's function.
extern decltype (&clEnqueueNDRangeKernel) clEnqueueNDRangeKernel_pfn;

namespace {

guint launches;

cl_int
count_launch (cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
    const size_t *offset, const size_t *size, const size_t *group,
    cl_uint n_waits, const cl_event *waits, cl_event *event)
{
  launches++;
  return clEnqueueNDRangeKernel (
      queue, kernel, dimensions, offset, size, group, n_waits, waits, event);
}

} // namespace

PEER_EXPORT guint
peer_launches ()
{
  clEnqueueNDRangeKernel_pfn = count_launch;
  return launches;
}
