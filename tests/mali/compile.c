/* SPDX-License-Identifier: MIT */
/* Builds programs on the first GPU and lists their kernels, for report.py. A
 * program's first line is a comment that holds its options. It has only Mesa's
 * libraries to run with, and so no GLib. */
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_KERNELS 64

static int
list_kernels (cl_program program)
{
  cl_kernel kernels[MAX_KERNELS];
  cl_uint count;

  if (clCreateKernelsInProgram (program, MAX_KERNELS, kernels, &count))
    return 0;
  for (cl_uint i = 0; i < count; i++) {
    char name[256] = "";

    clGetKernelInfo (
        kernels[i], CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL);
    printf ("KERNEL %s\n", name);
    clReleaseKernel (kernels[i]);
  }
  return 1;
}

static int
compile (cl_context context, const char *path)
{
  char *options = NULL, *source = NULL;
  size_t options_size, source_size;
  FILE *file = fopen (path, "r");
  int ok = file && getline (&options, &options_size, file) > 3 &&
      getdelim (&source, &source_size, '\0', file) > 0;

  if (ok) {
    cl_program program = clCreateProgramWithSource (
        context, 1, (const char **) &source, NULL, NULL);

    options[strcspn (options, "\n")] = '\0';
    printf ("PROGRAM %s\n", options + 3);
    ok = !clBuildProgram (program, 0, NULL, options + 3, NULL, NULL) &&
        list_kernels (program);
    clReleaseProgram (program);
  }
  if (file)
    fclose (file);
  free (options);
  free (source);
  return ok;
}

int
main (int argc, char **argv)
{
  cl_platform_id platform;
  cl_device_id device;

  /* Keeps our lines in order with the compiler's. */
  setvbuf (stdout, NULL, _IOLBF, 0);
  if (clGetPlatformIDs (1, &platform, NULL) ||
      clGetDeviceIDs (platform, CL_DEVICE_TYPE_GPU, 1, &device, NULL)) {
    puts ("FAILED to open the emulated GPU");
    return EXIT_FAILURE;
  }

  cl_context context = clCreateContext (NULL, 1, &device, NULL, NULL, NULL);
  for (int i = 1; i < argc; i++) {
    if (!compile (context, argv[i]))
      printf ("FAILED to build %s\n", argv[i]);
  }
  puts ("FINISHED");
  return EXIT_SUCCESS;
}
