/* SPDX-License-Identifier: MIT */
#pragma once

#include "buffer.h"

/* The header and the records in use of the list in @buffer, if it has so much
 * more room that copying those costs less than a map. Otherwise NULL without an
 * error. Blocks. */
GBytes *clv_list_copy_sparse (
    ClvBuffer *buffer, gsize record_size, GError **error);
