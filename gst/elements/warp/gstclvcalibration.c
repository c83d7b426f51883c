/* SPDX-License-Identifier: MIT */
/* Every tool has its own names for the same few values, so a file's kind is
 * never asked: each value is looked for under all its names, and those that are
 * there must agree. */
#include "gstclvcalibration.h"

#include "gstclvdocument.h"

#include "cl/runtime/error.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <math.h>
#include <string.h>

#define MAX_CAMERAS 64
#define MAX_NUMBERS 16
#define SPACE " \t\r\n"

/* Names are compared without case, underscores or hyphens. */
#define NAMES(...) ((const char *const[]){ __VA_ARGS__, NULL })
#define MATRIX_NAMES \
  NAMES ("camera_matrix", "K", "M", "mtx", "intrinsics", "intrinsic_matrix")
#define DISTORTION_NAMES \
  NAMES ("distortion_coefficients", "distortion_coeffs", "dist_coeffs", \
      "dist_coeff", "distortion", "dist", "D")

typedef struct
{
  char name[48];
  /* Its model is CLV_LENS_NONE if the file leaves that open. */
  ClvCamera camera;
  /* Why it cannot be used, or empty. */
  char fault[320];
} Entry;

/* The values of one camera: the children of @node whose names end in @suffix.
 * The first error sticks, and later look-ups find nothing. */
typedef struct
{
  const ClvNode *node;
  const char *suffix;
  GError *error;
} Scope;

typedef struct
{
  /* NULL if the value is missing. */
  const char *name;
  int count;
  double values[MAX_NUMBERS];
} Numbers;

#define FAIL(scope, ...) \
  g_set_error ((scope)->error ? NULL : &(scope)->error, CLV_ERROR, \
      CLV_ERROR_SETTINGS, __VA_ARGS__)

/* What is left of @text after @start, or NULL if it starts otherwise. */
static const char *
skip_name (const char *text, const char *start)
{
  for (;; text++, start++) {
    text += strspn (text, "_-");
    start += strspn (start, "_-");
    if (!*start)
      return text;
    if (g_ascii_tolower (*text) != g_ascii_tolower (*start))
      return NULL;
  }
}

static gboolean
is_named (const char *text, const char *const *names, const char *suffix)
{
  for (; *names; names++) {
    const char *rest = skip_name (text, *names);

    if (rest && g_ascii_strcasecmp (rest, suffix) == 0)
      return TRUE;
  }
  return FALSE;
}

/* The next child with one of @names, from *@index on. */
static const ClvNode *
find_next (const Scope *scope, const char *const *names, guint *index)
{
  while (!scope->error && *index < scope->node->children->len) {
    const ClvNode *child = scope->node->children->pdata[(*index)++];

    if (is_named (child->name, names, scope->suffix))
      return child;
  }
  return NULL;
}

static Numbers
parse_words (Scope *scope, const char *name, const char *words)
{
  Numbers numbers = { name };

  while (!scope->error && *(words += strspn (words, SPACE))) {
    int length = (int) strcspn (words, SPACE);
    char *end;
    double value = g_ascii_strtod (words, &end);

    if (end != words + length || !isfinite (value))
      FAIL (scope, "Its %s holds \"%.*s\", which is not a finite number", name,
          MIN (length, 40), words);
    else if (numbers.count == MAX_NUMBERS)
      FAIL (scope, "Its %s holds too many numbers", name);
    else
      numbers.values[numbers.count++] = value;
    words += length;
  }
  return numbers;
}

static Numbers find_numbers (Scope *scope, const char *const *names);

/* A list, or a matrix with its data and perhaps its rows and columns. */
static Numbers
read_numbers (Scope *scope, const ClvNode *node)
{
  if (node->children->len == 0)
    return parse_words (scope, node->name, node->words->str);

  Scope matrix = { node, "" };
  Numbers data = find_numbers (&matrix, NAMES ("data"));
  Numbers rows = find_numbers (&matrix, NAMES ("rows"));
  Numbers columns = find_numbers (&matrix, NAMES ("cols"));

  if (matrix.error)
    FAIL (scope, "Its %s is faulty. %s", node->name, matrix.error->message);
  else if (!data.name)
    FAIL (scope, "Its %s is neither a list nor a matrix with data", node->name);
  else if (rows.name && columns.name &&
      rows.values[0] * columns.values[0] != data.count)
    FAIL (scope, "Its %s has rows %g and cols %g, but holds %d numbers",
        node->name, rows.values[0], columns.values[0], data.count);
  g_clear_error (&matrix.error);
  data.name = node->name;
  return data;
}

static gboolean
are_equal (const Numbers *a, const Numbers *b)
{
  for (int i = 0; i < MAX_NUMBERS; i++) {
    if (a->values[i] != b->values[i])
      return FALSE;
  }
  return TRUE;
}

static gboolean
is_zero (const Numbers *numbers)
{
  return are_equal (numbers, &(Numbers){ NULL });
}

/* Makes @found the value, unless there is one already that it contradicts. */
static void
merge (Scope *scope, Numbers *value, Numbers found)
{
  if (value->name && found.name && !are_equal (value, &found))
    FAIL (
        scope, "Its %s contradicts the %s before it", found.name, value->name);
  if (found.name)
    *value = found;
}

static Numbers
find_numbers (Scope *scope, const char *const *names)
{
  Numbers value = { NULL };
  const ClvNode *node;

  for (guint i = 0; (node = find_next (scope, names, &i));)
    merge (scope, &value, read_numbers (scope, node));
  return value;
}

/* A 3x3 matrix, perhaps the left of a 3x4 one, or fx, fy, cx and cy. */
static Numbers
to_matrix (Scope *scope, Numbers numbers)
{
  const double *v = numbers.values;
  Numbers matrix = { numbers.name, 9,
    { v[0], 0, v[2], 0, v[1], v[3], 0, 0, 1 } };

  if (numbers.count != 4 && numbers.count != 9 && numbers.count != 12)
    FAIL (scope, "Its %s holds %d numbers, which make no 3x3 matrix",
        numbers.name, numbers.count);
  for (int i = 0; i < 9 && numbers.count > 4; i++)
    matrix.values[i] = v[i / 3 * (numbers.count / 3) + i % 3];
  return matrix;
}

/* Leaves @transform alone if the matrix is missing, or all zeros as ROS writes
 * one that it does not know. Returns whether it was there. */
static gboolean
find_matrix (Scope *scope, const char *const *names, ClvTransform *transform)
{
  Numbers matrix = { NULL };
  const ClvNode *node;

  for (guint i = 0; (node = find_next (scope, names, &i));) {
    Numbers numbers = read_numbers (scope, node);

    if (!is_zero (&numbers))
      merge (scope, &matrix, to_matrix (scope, numbers));
  }
  if (matrix.name)
    memcpy (transform->m, matrix.values, sizeof transform->m);
  return matrix.name != NULL;
}

/* The model that the labels give, or CLV_LENS_NONE. */
static ClvLensModel
find_model (Scope *scope)
{
  const char *const *pinholes = NAMES ("plumb_bob", "rational_polynomial",
      "radtan", "radial-tangential", "none");
  const char *const *fisheyes =
      NAMES ("equidistant", "equi", "fisheye", "kannala_brandt");
  const char *const *labels = NAMES ("camera_model", "distortion_model");
  Numbers is_fisheye = find_numbers (scope, NAMES ("fisheye_model"));
  const ClvNode *node;

  for (guint i = 0; (node = find_next (scope, labels, &i));) {
    g_autofree char *label =
        g_strstrip (g_strdelimit (g_strdup (node->words->str), "\"", ' '));
    gboolean fisheye = is_named (label, fisheyes, "");

    /* Kalibr says "pinhole" of fisheyes too. */
    if (fisheye || is_named (label, pinholes, ""))
      merge (scope, &is_fisheye, (Numbers){ node->name, 1, { fisheye } });
    else if (!is_named (label, NAMES ("pinhole", ""), ""))
      FAIL (scope,
          "Its %s is \"%.40s\", and only the pinhole (radial-tangential) and "
          "fisheye (equidistant) models are supported",
          node->name, label);
  }
  if (!is_fisheye.name)
    return CLV_LENS_NONE;
  return is_zero (&is_fisheye) ? CLV_LENS_PINHOLE : CLV_LENS_FISHEYE;
}

static void
find_distortion (Scope *scope, ClvCamera *camera)
{
  Numbers k = find_numbers (scope, DISTORTION_NAMES), beyond_four = k;

  memset (beyond_four.values, 0, 4 * sizeof (double));
  if (!k.name)
    FAIL (scope, "It has no distortion coefficients");
  else if (k.count != 0 && k.count != 4 && k.count != 5 && k.count != 8 &&
      k.count != 12 && k.count != 14)
    FAIL (scope, "Its %s holds %d numbers, and not 4, 5, 8, 12 or 14", k.name,
        k.count);
  else if (camera->model == CLV_LENS_FISHEYE && !is_zero (&beyond_four))
    FAIL (scope, "Its %s holds %d numbers, but it is of a fisheye, which has 4",
        k.name, k.count);
  if (camera->model == CLV_LENS_NONE && k.count != 4)
    camera->model = CLV_LENS_PINHOLE;
  memcpy (camera->coefficients, k.values, sizeof camera->coefficients);
}

/* As a pair, or as two values. */
static Numbers
find_size (Scope *scope)
{
  Numbers size = find_numbers (
      scope, NAMES ("resolution", "camera_resolution", "image_size", "dim"));
  Numbers width =
      find_numbers (scope, NAMES ("image_width", "image_size_width", "width"));
  Numbers height = find_numbers (
      scope, NAMES ("image_height", "image_size_height", "height"));

  merge (scope, &size,
      (Numbers){ width.name ? width.name : height.name,
          width.count + height.count, { width.values[0], height.values[0] } });
  for (int i = 0; i < 2 && !is_zero (&size); i++) {
    double side = size.values[i];

    if (size.count != 2 || side < 1 || side > 1e6 || side != floor (side))
      FAIL (scope, "Its %s is not part of a whole width and height", size.name);
  }
  return size;
}

/* ROS can say that the video is only a part of what was calibrated. */
static void
refuse_region (Scope *scope, const Numbers *size)
{
  guint index = 0;
  Scope region = { find_next (scope, NAMES ("roi"), &index), "" };
  Numbers part = region.node ? find_size (&region) : *size;

  if (!is_zero (&part) && !are_equal (&part, size))
    FAIL (scope, "Its roi is only a part of the picture, which is unsupported");
  g_clear_error (&region.error);
}

static void
add_camera (
    GArray *entries, const ClvNode *node, const char *suffix, const char *name)
{
  Scope scope = { node, suffix }, shared = { node, "" };
  Entry entry = { .camera.rectification = CLV_TRANSFORM_IDENTITY };
  ClvCamera *camera = &entry.camera;

  /* The two cameras of a stereo file have one model and one size. */
  camera->model = find_model (&shared);

  Numbers size = find_size (&shared);

  refuse_region (&shared, &size);
  scope.error = shared.error;
  if (!find_matrix (&scope, MATRIX_NAMES, &camera->matrix))
    FAIL (&scope, "Its camera matrix is empty or all zeros");
  find_distortion (&scope, camera);

  /* Without a P, an R is rather the turn from one camera to the other. */
  camera->projection = camera->matrix;
  find_matrix (&scope,
      find_matrix (
          &scope, NAMES ("projection_matrix", "P"), &camera->projection)
          ? NAMES ("rectification_matrix", "R")
          : NAMES ("rectification_matrix"),
      &camera->rectification);

  if (!scope.error && clv_camera_check (camera, &scope.error)) {
    camera->width = (int) size.values[0];
    camera->height = (int) size.values[1];
  } else {
    g_strlcpy (entry.fault, scope.error->message, sizeof entry.fault);
    g_error_free (scope.error);
  }
  g_strlcpy (entry.name, name, sizeof entry.name);
  g_array_append_val (entries, entry);
}

/* Adds the cameras whose values are children of @node. */
static void
add_cameras (GArray *entries, const ClvNode *node)
{
  const char *const *suffixes = NAMES ("", "1", "2", "left", "right", "l", "r");

  for (; *suffixes && entries->len < MAX_CAMERAS; suffixes++) {
    guint index = 0;
    const ClvNode *matrix =
        find_next (&(Scope){ node, *suffixes }, MATRIX_NAMES, &index);
    Scope siblings = { node, *suffixes };

    /* A k1 alone is a coefficient, and not the first camera's K. */
    index = 0;
    if (matrix &&
        (!**suffixes || find_next (&siblings, DISTORTION_NAMES, &index)))
      add_camera (entries, node, *suffixes,
          node->name && !**suffixes ? node->name : matrix->name);
  }
}

/* Sets @error to @cause, in whole characters, with the remedy. */
static void
explain (GError **error, const char *cause)
{
  g_autofree char *text = g_utf8_make_valid (cause, -1);

  g_set_error (error, CLV_ERROR, CLV_ERROR_SETTINGS,
      "%s. Correct the file, or set intrinsics and distortion instead.", text);
}

GBytes *
clv_calibration_parse (const char *data, gsize size, GError **error)
{
  g_autoptr (GError) cause = NULL;
  g_autoptr (ClvNode) root = clv_document_parse (data, size, &cause);
  g_autoptr (GArray) entries = g_array_new (FALSE, FALSE, sizeof (Entry));

  if (!root) {
    explain (error, cause->message);
    return NULL;
  }

  add_cameras (entries, root);
  for (guint i = 0; i < root->children->len; i++)
    add_cameras (entries, root->children->pdata[i]);
  for (guint i = 0; i < entries->len; i++) {
    if (!g_array_index (entries, Entry, i).fault[0])
      return g_bytes_new (entries->data, entries->len * sizeof (Entry));
  }
  explain (error,
      entries->len > 0 ? g_array_index (entries, Entry, 0).fault
                       : "It has no camera_matrix, K or intrinsics");
  return NULL;
}

GBytes *
clv_calibration_load (const char *path, GError **error)
{
  g_autofree char *name = g_filename_display_name (path), *data = NULL;
  GBytes *calibration = NULL;
  GStatBuf status;
  gsize size;

  /* A pipe or a device might never end. */
  if (g_stat (path, &status) != 0)
    g_set_error (error, CLV_ERROR, CLV_ERROR_SETTINGS, "%s. Check the path.",
        g_strerror (errno));
  else if (!S_ISREG (status.st_mode))
    explain (error, "It is not a regular file");
  else if (status.st_size > CLV_MAX_CALIBRATION_SIZE)
    explain (error, "It is larger than 4 MB, which no calibration is");
  else if (g_file_get_contents (path, &data, &size, error))
    calibration = clv_calibration_parse (data, size, error);

  if (!calibration)
    g_prefix_error (error, "Cannot use the calibration %s: ", name);
  return calibration;
}

static const Entry *
find_entry (GBytes *calibration, const char *which, GError **error)
{
  const Entry *entries = g_bytes_get_data (calibration, NULL);
  gsize count = g_bytes_get_size (calibration) / sizeof (Entry);
  guint64 index = 0;

  if (!which ||
      g_ascii_string_to_unsigned (which, 10, 0, count - 1, &index, NULL))
    return &entries[index];
  for (gsize i = 0; i < count; i++) {
    if (g_str_equal (entries[i].name, which))
      return &entries[i];
  }

  g_autoptr (GString) text = g_string_new (NULL);

  g_string_printf (text, "The calibration has no camera \"%s\". Choose", which);
  for (gsize i = 0; i < count; i++)
    g_string_append_printf (
        text, "%s %zu (%s)", i > 0 ? " or" : "", i, entries[i].name);

  g_autofree char *valid = g_utf8_make_valid (text->str, -1);

  g_set_error (error, CLV_ERROR, CLV_ERROR_SETTINGS, "%s.", valid);
  return NULL;
}

gboolean
clv_calibration_choose (GBytes *calibration, const char *which,
    ClvLensModel model, ClvCamera *camera, GError **error)
{
  const Entry *entry = find_entry (calibration, which, error);

  if (!entry)
    return FALSE;

  ClvLensModel stated = entry->camera.model;

  if (entry->fault[0]) {
    explain (error, entry->fault);
    g_prefix_error (error, "Cannot use that camera of the calibration: ");
  } else if (stated == CLV_LENS_NONE && model == CLV_LENS_NONE) {
    g_set_error (error, CLV_ERROR, CLV_ERROR_SETTINGS,
        "The calibration has four coefficients, and does not say of which "
        "model. Set lens=fisheye or lens=pinhole.");
  } else if (stated != CLV_LENS_NONE && model != CLV_LENS_NONE &&
      stated != model) {
    g_set_error (error, CLV_ERROR, CLV_ERROR_SETTINGS,
        "The calibration is of a %s lens, but the lens property says "
        "otherwise. Leave that unset.",
        stated == CLV_LENS_FISHEYE ? "fisheye" : "pinhole");
  } else {
    *camera = entry->camera;
    camera->model = stated == CLV_LENS_NONE ? model : stated;
    return TRUE;
  }
  return FALSE;
}
