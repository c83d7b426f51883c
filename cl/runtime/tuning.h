/* SPDX-License-Identifier: MIT */
/* The variants that gst-clv-check found better than a device's default. */
#pragma once

#include "device.h"

/* The record's file, to be freed, or NULL if there is to be none. It is
 * GST_CLV_TUNING, else tuning.ini in the kernel cache. */
char *clv_tuning_get_path (void);

/* The variant that @element starts with: the one in GST_CLV_VARIANT, else the
 * one recorded for this device, driver and release, else the device's. */
ClvVariant clv_tuning_get_variant (
    const ClvDevice *device, const char *element);

/* Records the variant named @variant for the device that has @identity. NULL
 * returns @element to the device's default. */
gboolean clv_tuning_set_variant (const char *identity, const char *element,
    const char *variant, GError **error);
