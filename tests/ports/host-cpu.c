/* SPDX-License-Identifier: MIT */
/* Debian 11's PoCL builds nothing on a processor newer than its LLVM 9, which
 * calls it "generic". Preloaded, this answers llvm::sys::getHostCPUName(). */
#include <string.h>

typedef struct
{
  const char *data;
  size_t length;
} StringRef;

StringRef get_host_cpu_name (void) __asm__("_ZN4llvm3sys14getHostCPUNameEv");

StringRef
get_host_cpu_name (void)
{
  /* PoCL picks its built-in functions by the processor's real features, and
   * LLVM aborts on those that the named one lacks. */
  const char *name =
      __builtin_cpu_supports ("avx512f") ? "skylake-avx512" : "haswell";

  return (StringRef){ name, strlen (name) };
}
