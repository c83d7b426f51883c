/* SPDX-License-Identifier: MIT */
/* The record that the corner detector lists, for host code and kernels. */
#pragma once

#include "cl/runtime/list.h"

typedef struct
{
  CLV_POINT (position, x, y);
  guint32 score;
  guint32 reserved;
} ClvKeypoint;
