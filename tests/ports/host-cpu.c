/* SPDX-License-Identifier: MIT */
/* Debian 11's PoCL builds nothing on a processor newer than its LLVM 9, which
 * calls it "generic". Preloaded, this answers llvm::sys::getHostCPUName(). */
#include <stddef.h>

#define NAME "haswell"

typedef struct
{
  const char *data;
  size_t length;
} StringRef;

StringRef get_host_cpu_name (void) __asm__("_ZN4llvm3sys14getHostCPUNameEv");

StringRef
get_host_cpu_name (void)
{
  return (StringRef){ NAME, sizeof NAME - 1 };
}
