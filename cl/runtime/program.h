/* SPDX-License-Identifier: MIT */
#pragma once

#include "device.h"

/* The program made of prelude.cl and the NULL-terminated @sources. It belongs
 * to @device, which builds it at most once. Thread safe; may block. */
cl_program clv_device_get_program (ClvDevice *device,
    const char *const *sources, const char *options, GError **error);
