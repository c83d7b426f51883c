/* SPDX-License-Identifier: MIT */
/* The plugin's elements, as GStreamer's registry lists them. Tests that loop
 * over these take in a new element without being told of it. */
#pragma once

#include <gst/gst.h>

/* Those that run kernels come first, and the encoders after them. */
int registry_count_elements (void);
int registry_count_device_elements (void);
const char *registry_name (int index);

/* A launch line for a small job that ends with the element, named "tested". It
 * comes behind any that it is known to need, and holds no frames. */
const char *registry_chain (int index);
/* The same for a job with so few launches that each can be made to fail. */
const char *registry_tiny_chain (int index);
