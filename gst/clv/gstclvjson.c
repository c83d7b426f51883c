/* SPDX-License-Identifier: MIT */
#include "gstclvjson.h"

#include <math.h>
#include <string.h>

/* No number or enum's name takes more characters than this, with the
 * punctuation around it and its key. */
#define VALUE_SIZE 32

/* Each put function returns the end of what it wrote. They are our own because
 * printf follows the locale, and at 15,000 numbers a frame takes longer than
 * finding the keypoints did. */
static inline gchar *
put (gchar *out, const gchar *text)
{
  return mempcpy (out, text, strlen (text));
}

static inline gchar *
put_uint (gchar *out, guint64 value)
{
  gchar *end = out + 1;

  for (guint64 rest = value; rest >= 10; rest /= 10)
    end++;
  for (gchar *digit = end; digit > out; value /= 10)
    *--digit = (gchar) ('0' + value % 10);
  return end;
}

/* To four decimals, without trailing zeros. */
static inline gchar *
put_float (gchar *out, gfloat value)
{
  if (!(fabsf (value) < 1e14F))
    return put (out, "null");

  /* Rounds by way of halves, since llround() is a call into libm. */
  guint64 units = (gint64) (fabs ((gdouble) value) * 20000 + 1) / 2;
  guint fraction = units % 10000;

  if (value < 0 && units > 0)
    *out++ = '-';
  out = put_uint (out, units / 10000);
  if (fraction > 0)
    *out++ = '.';
  for (; fraction > 0; fraction = fraction % 1000 * 10)
    *out++ = (gchar) ('0' + fraction / 1000);
  return out;
}

static inline gchar *
put_value (gchar *out, const GstClvField *field, gconstpointer value)
{
  switch (field->kind) {
    case GST_CLV_FIELD_UINT32:
      return put_uint (out, *(const guint32 *) value);
    case GST_CLV_FIELD_UINT64:
      return put_uint (out, *(const guint64 *) value);
    case GST_CLV_FIELD_ENUM:
      return put (
          put (put (out, "\""), field->names[*(const guint32 *) value]), "\"");
    default:
      return put_float (out, *(const gfloat *) value);
  }
}

void
gst_clv_json_add_time (GString *json, const gchar *key, GstClockTime time)
{
  g_string_append_printf (json,
      GST_CLOCK_TIME_IS_VALID (time) ? ",\"%s\":%" G_GUINT64_FORMAT
                                     : ",\"%s\":null",
      key, time);
}

void
gst_clv_json_add_number (GString *json, gdouble value, gint digits)
{
  gchar format[8], text[G_ASCII_DTOSTR_BUF_SIZE];

  g_snprintf (format, sizeof format, "%%.%dg", digits);
  g_string_append (json,
      isfinite (value) ? g_ascii_formatd (text, sizeof text, format, value)
                       : "null");
}

/* Appends an array with an object for each record. */
static void
add_records (GString *json, const GstClvResultType *type, GBytes *records)
{
  const guint8 *record = g_bytes_get_data (records, NULL);
  gsize count = g_bytes_get_size (records) / type->record_size;
  gsize start = json->len, record_text = 0;

  for (const GstClvField *field = type->fields; field->name; field++)
    record_text += strlen (field->name) + VALUE_SIZE;
  g_string_set_size (json, start + count * record_text + 2);

  gchar *out = json->str + start;

  *out++ = '[';
  for (guint i = 0; i < count; i++, record += type->record_size) {
    if (i > 0)
      *out++ = ',';
    for (const GstClvField *field = type->fields; field->name; field++) {
      *out++ = field == type->fields ? '{' : ',';
      *out++ = '"';
      for (const gchar *letter = field->name; *letter; letter++)
        *out++ = *letter;
      out = put_value (put (out, "\":"), field, record + field->offset);
    }
    *out++ = '}';
  }
  *out++ = ']';
  g_string_truncate (json, out - json->str);
}

gboolean
gst_clv_json_add_result (GString *json, GstClvMeta *meta, GError **error)
{
  const GstClvResultType *type = meta->type;
  GBytes *placed = gst_clv_meta_read (meta, error);

  if (!placed)
    return FALSE;
  if (type->json_previous_pts)
    gst_clv_json_add_time (json, "previous_pts", meta->result.previous_pts);
  g_string_append_printf (json, ",\"%s\":", type->json_key);
  if (type->write_json)
    type->write_json (json, placed);
  else
    add_records (json, type, placed);
  return TRUE;
}

/* Bytes that are no UTF-8 become replacement characters. */
static void
add_string (GString *json, const gchar *text)
{
  g_autofree gchar *valid = g_utf8_make_valid (text, -1);

  g_string_append_c (json, '"');
  for (const guchar *c = (guchar *) valid; *c; c++) {
    if (*c == '"' || *c == '\\')
      g_string_append_c (json, '\\');
    if (*c < ' ')
      g_string_append_printf (json, "\\u%04x", *c);
    else
      g_string_append_c (json, *c);
  }
  g_string_append_c (json, '"');
}

void
gst_clv_json_add_boxes (GString *json, GstBuffer *buffer)
{
  guint count;
  g_autofree GstClvBox *boxes = gst_clv_buffer_get_boxes (buffer, &count);

  for (guint i = 0; i < count; i++) {
    g_string_append_printf (json,
        "%s{\"id\":%d,\"label\":", i == 0 ? ",\"boxes\":[" : ",", boxes[i].id);
    add_string (json, boxes[i].label);
    g_string_append_printf (json,
        ",\"x\":%u,\"y\":%u,\"width\":%u,\"height\":%u}%s", boxes[i].x,
        boxes[i].y, boxes[i].width, boxes[i].height, i + 1 == count ? "]" : "");
  }
}
