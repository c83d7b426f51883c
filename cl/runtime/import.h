/* SPDX-License-Identifier: MIT */
/* Lets kernels read dma-bufs in place. */
#pragma once

#include "queue.h"

/* One dma-buf as a read-only buffer. Only kernels may touch it: older Mali
 * drivers refuse to map, read or copy an import. */
typedef struct
{
  cl_mem mem;
  gsize size;

  /*< private >*/
  int fd;
  guint64 device, inode;
  gboolean acquired;
  /* Why there is no @mem. */
  GError *refusal;
} ClvImport;

/* Imports for one queue, and keeps the most recently used. */
typedef struct _ClvImporter ClvImporter;

ClvImporter *clv_importer_new (ClvQueue *queue);
void clv_importer_free (ClvImporter *importer);
void clv_importer_forget (ClvImporter *importer);
/* The extension in use, or NULL if the driver has none. */
const char *clv_importer_extension (const ClvImporter *importer);

/* A reference to the import of @fd, which stays the caller's. Keep it until the
 * kernels have run. @size is used where the system does not know it. A failure
 * does the queue no harm: the caller copies instead. */
ClvImport *clv_importer_get (
    ClvImporter *importer, int fd, gsize size, GError **error);
/* From any thread. */
void clv_import_unref (ClvImport *import);

/* Bracket the launches that read @import. The first blocks while the producer
 * is still writing, and fails the queue if it never finishes. */
void clv_importer_acquire (ClvImporter *importer, ClvImport *import);
void clv_importer_release (ClvImporter *importer, ClvImport *import);
