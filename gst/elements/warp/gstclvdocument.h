/* SPDX-License-Identifier: MIT */
/* YAML, JSON or XML, reduced to what they have in common: a tree of names with
 * words under them. Lists, however nested, become one run of words. */
#pragma once

#include <glib.h>

typedef struct
{
  /* As the file spells it. The root has none. */
  char *name;
  /* Separated by white space. */
  GString *words;
  /* ClvNode, in the file's order. A name may come more than once. */
  GPtrArray *children;
} ClvNode;

/* @data is UTF-8, or UTF-16 with a byte order mark, and may be anything at all.
 */
ClvNode *clv_document_parse (const char *data, gsize size, GError **error);
void clv_node_free (ClvNode *node);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClvNode, clv_node_free)
