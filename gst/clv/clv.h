/* SPDX-License-Identifier: MIT */
#pragma once

#include <gst/clv/gstclvboxes.h>
#include <gst/clv/gstclvcamerameta.h>
#include <gst/clv/gstclvcontext.h>
#include <gst/clv/gstclvflowmeta.h>
#include <gst/clv/gstclvkeypointsmeta.h>
#include <gst/clv/gstclvmaskmeta.h>
#include <gst/clv/gstclvmemory.h>
#include <gst/clv/gstclvresizemeta.h>
#include <gst/clv/gstclvtracksmeta.h>
#include <gst/clv/gstclvversion.h>
