/* SPDX-License-Identifier: MIT */
#include "gstclvdocument.h"

#include "cl/runtime/error.h"

#include <string.h>

#ifdef HAVE_YAML
#include <yaml.h>
#endif

/* No calibration comes near these, which bound the time and the memory that a
 * file can take. */
#define MAX_DEPTH 16
#define MAX_NODES 100000
#define MAX_ALIAS_SIZE 1024

typedef struct
{
  /* The nodes that are open, from the root down. */
  ClvNode *path[MAX_DEPTH + 1];
  int depth, n_nodes;
} Builder;

static ClvNode *
node_new (const char *name)
{
  ClvNode *node = g_new (ClvNode, 1);

  *node = (ClvNode){ g_strdup (name), g_string_new (NULL),
    g_ptr_array_new_with_free_func ((GDestroyNotify) clv_node_free) };
  return node;
}

void
clv_node_free (ClvNode *node)
{
  g_free (node->name);
  g_string_free (node->words, TRUE);
  g_ptr_array_unref (node->children);
  g_free (node);
}

/* Goes down into a new child called @name, or if that is NULL into a list. */
static gboolean
descend (Builder *builder, const char *name, GError **error)
{
  ClvNode *parent = builder->path[builder->depth];

  if (builder->depth == MAX_DEPTH || builder->n_nodes == MAX_NODES) {
    g_set_error (error, CLV_ERROR, CLV_ERROR_SETTINGS,
        "It is nested too deeply, or has too many entries, for a calibration");
    return FALSE;
  }
  builder->path[++builder->depth] = name ? node_new (name) : parent;
  if (name) {
    g_ptr_array_add (parent->children, builder->path[builder->depth]);
    builder->n_nodes++;
  }
  return TRUE;
}

static void
add_words (Builder *builder, const char *text, gsize size)
{
  GString *words = builder->path[builder->depth]->words;

  g_string_append_c (g_string_append_len (words, text, (gssize) size), ' ');
}

/* The outermost element, which is opencv_storage, is the root. */
static void
start_element (GMarkupParseContext *context, const char *name,
    const char **attributes, const char **values, gpointer data, GError **error)
{
  Builder *builder = data;

  descend (builder, builder->depth > 0 ? name : NULL, error);
}

static void
end_element (GMarkupParseContext *context, const char *name, gpointer data,
    GError **error)
{
  ((Builder *) data)->depth--;
}

static void
element_text (GMarkupParseContext *context, const char *text, gsize size,
    gpointer builder, GError **error)
{
  add_words (builder, text, size);
}

static gboolean
read_xml (Builder *builder, const char *text, GError **error)
{
  static const GMarkupParser parser = { start_element, end_element,
    element_text };
  g_autoptr (GMarkupParseContext) context = g_markup_parse_context_new (
      &parser, G_MARKUP_TREAT_CDATA_AS_TEXT, builder, NULL);

  return g_markup_parse_context_parse (context, text, -1, error) &&
      g_markup_parse_context_end_parse (context, error);
}

#ifdef HAVE_YAML
typedef struct
{
  Builder *builder;
  yaml_parser_t parser;
  /* The words of each anchored value that is short enough to be repeated. */
  GHashTable *anchors;
} YamlReader;

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (yaml_event_t, yaml_event_delete)

static gboolean
next_event (YamlReader *reader, yaml_event_t *event, GError **error)
{
  const yaml_parser_t *parser = &reader->parser;

  yaml_event_delete (event);
  if (yaml_parser_parse (&reader->parser, event))
    return TRUE;
  g_set_error (error, CLV_ERROR, CLV_ERROR_SETTINGS,
      "It is not YAML, JSON or XML (line %zu: %s)",
      parser->problem_mark.line + 1,
      parser->problem ? parser->problem : "out of memory");
  return FALSE;
}

static gboolean read_value (
    YamlReader *reader, const yaml_event_t *first, GError **error);

/* Reads up to the end of a list, or of a mapping if @has_keys. */
static gboolean
read_items (YamlReader *reader, gboolean has_keys, GError **error)
{
  g_auto (yaml_event_t) event = { 0 };

  while (next_event (reader, &event, error)) {
    const char *name = NULL;

    if (event.type == YAML_MAPPING_END_EVENT ||
        event.type == YAML_SEQUENCE_END_EVENT)
      return TRUE;
    if (has_keys && event.type != YAML_SCALAR_EVENT) {
      g_set_error (error, CLV_ERROR, CLV_ERROR_SETTINGS,
          "Its line %zu has a key that is not a name",
          event.start_mark.line + 1);
      break;
    }
    if (has_keys)
      name = (const char *) event.data.scalar.value;
    if (!descend (reader->builder, name, error) ||
        (has_keys && !next_event (reader, &event, error)) ||
        !read_value (reader, &event, error))
      break;
    reader->builder->depth--;
  }
  return FALSE;
}

/* Reads the value that begins with @first into the innermost open node. */
static gboolean
read_value (YamlReader *reader, const yaml_event_t *first, GError **error)
{
  Builder *builder = reader->builder;
  const GString *words = builder->path[builder->depth]->words;
  const yaml_char_t *anchor = NULL;
  gsize start = words->len;

  if (first->type == YAML_SCALAR_EVENT) {
    const char *text = (const char *) first->data.scalar.value;

    anchor = first->data.scalar.anchor;
    add_words (builder, text, strlen (text));
  } else if (first->type == YAML_ALIAS_EVENT) {
    const char *text =
        g_hash_table_lookup (reader->anchors, first->data.alias.anchor);

    if (!text || start > MAX_ALIAS_SIZE)
      text = "*";
    add_words (builder, text, strlen (text));
  } else if (first->type == YAML_SEQUENCE_START_EVENT) {
    anchor = first->data.sequence_start.anchor;
    if (!read_items (reader, FALSE, error))
      return FALSE;
  } else if (first->type == YAML_MAPPING_START_EVENT) {
    return read_items (reader, TRUE, error);
  }

  if (anchor && words->len - start <= MAX_ALIAS_SIZE)
    g_hash_table_insert (reader->anchors, g_strdup ((const char *) anchor),
        g_strdup (words->str + start));
  return TRUE;
}

/* JSON is YAML too. All the documents in @text go into the one tree. */
static gboolean
read_yaml (Builder *builder, char *text, GError **error)
{
  g_autoptr (GHashTable) anchors =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  g_auto (yaml_event_t) event = { 0 };
  YamlReader reader = { builder, .anchors = anchors };
  gboolean ok = TRUE;

  /* OpenCV starts with "%YAML:1.0", which is no valid directive. None of them
   * matters here, so they become comments. */
  for (char *sign = text; (sign = strchr (sign, '%')); sign++) {
    if (sign == text || sign[-1] == '\n' || sign[-1] == '\r')
      *sign = '#';
  }

  yaml_parser_initialize (&reader.parser);
  yaml_parser_set_input_string (
      &reader.parser, (const yaml_char_t *) text, strlen (text));
  while (ok && event.type != YAML_STREAM_END_EVENT)
    ok = next_event (&reader, &event, error) &&
        read_value (&reader, &event, error);
  yaml_parser_delete (&reader.parser);
  return ok;
}
#else
static gboolean
read_yaml (Builder *builder, char *text, GError **error)
{
  g_set_error (error, CLV_ERROR, CLV_ERROR_SETTINGS,
      "It is not XML, and the plugin was built without libyaml, which YAML and "
      "JSON need");
  return FALSE;
}
#endif

/* Only names and numbers matter, so a date or a comment in a legacy encoding
 * may lose its letters. */
static char *
decode (const char *data, gsize size, GError **error)
{
  if (size >= 2 &&
      (memcmp (data, "\xff\xfe", 2) == 0 || memcmp (data, "\xfe\xff", 2) == 0))
    return g_convert (
        data, (gssize) size, "UTF-8", "UTF-16", NULL, NULL, error);

  gsize mark = size >= 3 && memcmp (data, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;

  return g_utf8_make_valid (data + mark, (gssize) (size - mark));
}

ClvNode *
clv_document_parse (const char *data, gsize size, GError **error)
{
  g_autofree char *text = decode (data, size, error);
  g_autoptr (ClvNode) root = node_new (NULL);
  Builder builder = { { root } };

  if (!text)
    return NULL;

  char first = text[strspn (text, " \t\r\n")];

  if (!first) {
    g_set_error (error, CLV_ERROR, CLV_ERROR_SETTINGS, "It is empty");
    return NULL;
  }
  if (first == '<' ? !read_xml (&builder, text, error)
                   : !read_yaml (&builder, text, error))
    return NULL;
  return g_steal_pointer (&root);
}
