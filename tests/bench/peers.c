/* SPDX-License-Identifier: MIT */
#include "peers.h"

#include <gmodule.h>
#include <string.h>

static GModule *opencv, *npp;

static GModule *
open_module (const char *name)
{
  g_autofree char *program = g_file_read_link ("/proc/self/exe", NULL);
  g_autofree char *folder = g_path_get_dirname (program);
  g_autofree char *path = g_build_filename (folder, name, NULL);
  GModule *module = g_module_open (path, G_MODULE_BIND_LOCAL);

  if (!module && g_file_test (path, G_FILE_TEST_EXISTS))
    g_printerr ("Leaving out a peer: %s\n", g_module_error ());
  return module;
}

void
peers_load (const ClvDevice *device)
{
  g_autofree char *choice =
      g_strdup_printf (":%s:%s", device->is_cpu ? "CPU" : "GPU", device->name);

  g_setenv ("OPENCV_OPENCL_DEVICE", choice, FALSE);
  opencv = open_module ("peer-opencv.so");
  if (!opencv)
    g_printerr (
        "Without OpenCV there are no ratios, and few results are checked.\n");
  if (strstr (device->name, "NVIDIA"))
    npp = open_module ("peer-npp.so");
}

static guint
opencv_launches (void)
{
  guint (*launches) (void) = NULL;

  g_module_symbol (opencv, "peer_launches", (gpointer *) &launches);
  return launches ();
}

Peer *
peers_create (PeerKind kind, const char *symbol, gconstpointer job)
{
  GModule *module = kind == PEER_NPP ? npp : opencv;
  PeerFactory factory;

  if (!module || !g_module_symbol (module, symbol, (gpointer *) &factory))
    return NULL;

  Peer *peer = factory (job, kind != PEER_OPENCV_CPU);
  if (!peer)
    return NULL;

  guint before = kind == PEER_OPENCV_OPENCL ? opencv_launches () : 0;
  peer->run (peer);
  if (kind == PEER_OPENCV_OPENCL && opencv_launches () == before) {
    g_printerr (
        "Leaving out OpenCV's OpenCL path for %s: it ran no kernel\n", symbol);
    peer->free (peer);
    return NULL;
  }
  return peer;
}

void
peers_run (gpointer peer)
{
  ((Peer *) peer)->run (peer);
}
