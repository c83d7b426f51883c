/* SPDX-License-Identifier: MIT */
/* The elements behind v4l2src and the kernel's vivid driver, in the guest that
 * camera.sh boots. Each take is saved, and must give the same results when it
 * is played from those files.
 *
 * With CLV_REHEARSAL set, videotestsrc stands in for the camera. The host does
 * that first, to compile the kernels for the guest. */
#include "tests/elements/digest.h"
#include "tests/layer/layer.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <gst/allocators/allocators.h>
#include <linux/videodev2.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#define SINGLE_PLANAR "/dev/video0"
#define MULTI_PLANAR "/dev/video1"
/* Only lends its buffers to the others. */
#define EXPORTER "/dev/video2"
/* A camera cannot be opened again after an unplug, nor after v4l2src 1.22 has
 * read() from it. Each such take gets a new one, from this number on. */
#define FIRST_SPARE_CAMERA 3

#define N_FRAMES 6
/* The frame at which a take's event happens. */
#define EVENT_FRAME 2
#define PADDING 64
#define N_EXPORTED 16

/* The analysers pass the camera's buffer on, so that all four read it. */
#define CHAIN \
  "clfast ! cllktracker max-tracks=20 ! cltvl1flow downscale=4 warps=1 " \
  "iterations=2 ! clresize width=96"

typedef enum
{
  PADDED = 1 << 0,
  FEW_BUFFERS = 1 << 1,
  RESIZED = 1 << 2,
  UNPLUGGED = 1 << 3,
} Twist;

typedef struct
{
  const char *device, *io_mode, *format;
  /* The dma-bufs in a frame, which is 0 if the mode gives none. */
  guint n_dmabufs;
  Twist twists;
} Take;

/* The first N_SHORT are enough for a driver that differs only in its import. */
#define N_SHORT 3
static const Take takes[] = {
  { SINGLE_PLANAR, "auto", "YUY2", 1 },
  { MULTI_PLANAR, "dmabuf", "NV12", 2, PADDED | FEW_BUFFERS },
  { SINGLE_PLANAR, "dmabuf", "NV12", 1, RESIZED },
  { NULL, "dmabuf", "NV12", 1, UNPLUGGED },
  { NULL, "rw", "YUY2", 0 },
  { SINGLE_PLANAR, "mmap", "NV12", 0, PADDED },
  { SINGLE_PLANAR, "userptr", "YUY2", 0 },
  { SINGLE_PLANAR, "dmabuf-import", "YUY2", 1 },
  { SINGLE_PLANAR, "auto", "NV12", 1, PADDED },
  { SINGLE_PLANAR, "dmabuf", "YUY2", 1, PADDED | FEW_BUFFERS },
  { MULTI_PLANAR, "auto", "YUY2", 1 },
  { MULTI_PLANAR, "mmap", "NV12", 0, FEW_BUFFERS },
  { MULTI_PLANAR, "dmabuf", "NV12", 2, RESIZED | FEW_BUFFERS },
};

static const struct
{
  const char *name;
  gboolean mali;
  LayerImport import;
  /* What the elements must log about a dma-buf. */
  const char *way;
  int n_takes;
} drivers[] = {
  { "mali-arm", TRUE, LAYER_IMPORT_ARM, "input imported",
      G_N_ELEMENTS (takes) },
  { "mali-khr", TRUE, LAYER_IMPORT_KHR, "input imported", N_SHORT },
  { "mali-copying", TRUE, LAYER_IMPORT_NONE, "input copied", N_SHORT },
  { "cpu", FALSE, LAYER_IMPORT_NONE, "input wrapped", G_N_ELEMENTS (takes) },
};

typedef struct
{
  const Take *take;
  GstElement *pipeline;
  char *folder;
  /* The timestamps and caps of the saved frames, as samples. */
  GPtrArray *frames;
  guint n_played;
  /* The inodes of the dma-bufs that frames started with. */
  GHashTable *dmabufs;
} Shoot;

static gboolean rehearsal;
static gint driver = -1;
static gint n_expected_ways, n_other_ways;

static void
count_way (GstDebugCategory *category, GstDebugLevel level, const char *file,
    const char *function, int line, GObject *object, GstDebugMessage *message,
    gpointer unused)
{
  const char *text = gst_debug_message_get (message);

  if (g_str_has_prefix (text, "input "))
    g_atomic_int_inc (g_str_has_prefix (text, drivers[driver].way)
            ? &n_expected_ways
            : &n_other_ways);
}

/* A pool of another device's dma-bufs, as a display or an encoder offers. */
typedef struct
{
  GstBufferPool parent;
  int fd;
  guint n_lent;
} LenderPool;
typedef GstBufferPoolClass LenderPoolClass;

GType lender_pool_get_type (void);
G_DEFINE_TYPE (LenderPool, lender_pool, GST_TYPE_BUFFER_POOL);

static GstFlowReturn
lender_pool_alloc_buffer (
    GstBufferPool *pool, GstBuffer **buffer, GstBufferPoolAcquireParams *params)
{
  LenderPool *self = (LenderPool *) pool;
  struct v4l2_exportbuffer export = { V4L2_BUF_TYPE_VIDEO_CAPTURE,
    self->n_lent++, .flags = O_RDWR };

  g_assert_no_errno (ioctl (self->fd, VIDIOC_EXPBUF, &export));
  *buffer = gst_buffer_new ();
  gst_buffer_append_memory (
      *buffer, harness_dmabuf (export.fd, 0, lseek (export.fd, 0, SEEK_END)));
  return GST_FLOW_OK;
}

static void
lender_pool_finalize (GObject *object)
{
  close (((LenderPool *) object)->fd);
  G_OBJECT_CLASS (lender_pool_parent_class)->finalize (object);
}

static void
lender_pool_class_init (LenderPoolClass *klass)
{
  klass->alloc_buffer = lender_pool_alloc_buffer;
  G_OBJECT_CLASS (klass)->finalize = lender_pool_finalize;
}

static void
lender_pool_init (LenderPool *self)
{
  struct v4l2_requestbuffers request = { N_EXPORTED,
    V4L2_BUF_TYPE_VIDEO_CAPTURE, V4L2_MEMORY_MMAP };

  self->fd = open (EXPORTER, O_RDWR);
  g_assert_no_errno (ioctl (self->fd, VIDIOC_REQBUFS, &request));
}

/* Returns the size of a padded frame. */
static guint
ask_for_padding (GstQuery *query)
{
  g_autoptr (GstStructure) layout = gst_structure_new (
      "video-meta", "padding-right", G_TYPE_UINT, PADDING, NULL);
  GstVideoInfo info;
  GstCaps *caps;
  guint index;

  g_assert_true (
      gst_query_find_allocation_meta (query, GST_VIDEO_META_API_TYPE, &index));
  gst_query_remove_nth_allocation_meta (query, index);
  gst_query_add_allocation_meta (query, GST_VIDEO_META_API_TYPE, layout);

  gst_query_parse_allocation (query, &caps, NULL);
  g_assert_true (gst_video_info_from_caps (&info, caps));
  gst_video_info_align (
      &info, &(GstVideoAlignment){ .padding_right = PADDING });
  return info.size;
}

/* Changes the elements' answer, which is how v4l2src is made to ask the driver
 * for another layout. */
static GstPadProbeReturn
change_allocation (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  GstQuery *query = GST_PAD_PROBE_INFO_QUERY (info);
  const Take *take = ((Shoot *) data)->take;
  g_autoptr (GstBufferPool) pool = NULL;
  guint size, count;

  if (GST_QUERY_TYPE (query) != GST_QUERY_ALLOCATION)
    return GST_PAD_PROBE_OK;

  gst_query_parse_nth_allocation_pool (query, 0, &pool, &size, &count, NULL);
  if (g_str_equal (take->io_mode, "dmabuf-import")) {
    gst_clear_object (&pool);
    pool = gst_object_ref_sink (g_object_new (lender_pool_get_type (), NULL));
  }
  if (take->twists & PADDED)
    size = ask_for_padding (query);
  gst_query_set_nth_allocation_pool (
      query, 0, pool, size, take->twists & FEW_BUFFERS ? 0 : count, 0);
  return GST_PAD_PROBE_OK;
}

/* The take must be what it says, or it would test nothing. */
static void
check_layout (Shoot *shoot, GstBuffer *buffer, const GstVideoInfo *info)
{
  GstMemory *memory = gst_buffer_peek_memory (buffer, 0);
  const Take *take = shoot->take;
  struct stat status;

  g_assert_cmpuint (
      gst_is_dmabuf_memory (memory) ? gst_buffer_n_memory (buffer) : 0, ==,
      take->n_dmabufs);
  if (take->twists & PADDED)
    g_assert_cmpint (gst_buffer_get_video_meta (buffer)->stride[0], >=,
        info->stride[0] + PADDING);
  if (take->n_dmabufs > 0) {
    g_assert_no_errno (fstat (gst_dmabuf_memory_get_fd (memory), &status));
    g_hash_table_add (shoot->dmabufs, GSIZE_TO_POINTER (status.st_ino));
  }
}

static char *
name_file (const Shoot *shoot, guint index)
{
  return g_strdup_printf ("%s/%u.raw", shoot->folder, index);
}

static void
save_frame (Shoot *shoot, GstBuffer *buffer, GstVideoInfo *info)
{
  g_autoptr (GstBuffer) tidy = gst_buffer_new_allocate (NULL, info->size, NULL);
  g_autofree char *path = name_file (shoot, shoot->frames->len);
  GstVideoFrame from, to;

  g_assert_true (gst_video_frame_map (&from, info, buffer, GST_MAP_READ));
  g_assert_true (gst_video_frame_map (&to, info, tidy, GST_MAP_WRITE));
  g_assert_true (gst_video_frame_copy (&to, &from));
  g_assert_true (g_file_set_contents (path, to.data[0], info->size, NULL));
  gst_video_frame_unmap (&from);
  gst_video_frame_unmap (&to);
}

static void
set_property (
    Shoot *shoot, const char *element, const char *name, const char *value)
{
  g_autoptr (GstElement) found =
      gst_bin_get_by_name (GST_BIN (shoot->pipeline), element);

  gst_util_set_object_arg (G_OBJECT (found), name, value);
}

static void
set_size (Shoot *shoot, int width, int height)
{
  g_autofree char *caps =
      g_strdup_printf ("video/x-raw,format=%s,width=%d,height=%d",
          shoot->take->format, width, height);

  set_property (shoot, "size", "caps", caps);
}

static GstPadProbeReturn
record_frame (GstPad *pad, GstPadProbeInfo *probe, gpointer data)
{
  GstBuffer *buffer = GST_PAD_PROBE_INFO_BUFFER (probe);
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);
  g_autoptr (GstBuffer) times = gst_buffer_new ();
  Shoot *shoot = data;
  GstVideoInfo info;

  g_assert_true (gst_video_info_from_caps (&info, caps));
  if (!rehearsal)
    check_layout (shoot, buffer, &info);
  save_frame (shoot, buffer, &info);
  gst_buffer_copy_into (times, buffer, GST_BUFFER_COPY_TIMESTAMPS, 0, -1);
  g_ptr_array_add (shoot->frames, gst_sample_new (times, caps, NULL, NULL));

  if (shoot->frames->len == EVENT_FRAME && shoot->take->twists & RESIZED)
    set_size (shoot, 640, 360);
  if (shoot->frames->len == EVENT_FRAME && shoot->take->twists & UNPLUGGED &&
      !rehearsal)
    set_property (shoot, "source", "extra-controls", "c,disconnect=1");
  return GST_PAD_PROBE_OK;
}

/* Gives a frame from a file the caps and timestamps that it had. */
static GstPadProbeReturn
restore_frame (GstPad *pad, GstPadProbeInfo *probe, gpointer data)
{
  Shoot *shoot = data;
  GstSample *saved = shoot->frames->pdata[shoot->n_played++];
  g_autoptr (GstPad) peer = gst_pad_get_peer (pad);

  gst_pad_send_event (peer, gst_event_new_caps (gst_sample_get_caps (saved)));
  gst_buffer_copy_into (GST_PAD_PROBE_INFO_BUFFER (probe),
      gst_sample_get_buffer (saved), GST_BUFFER_COPY_TIMESTAMPS, 0, -1);
  return GST_PAD_PROBE_OK;
}

static GstPadProbeReturn
note_result (GstPad *pad, GstPadProbeInfo *probe, gpointer digest)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);

  digest_frame (digest, caps, GST_PAD_PROBE_INFO_BUFFER (probe));
  return GST_PAD_PROBE_OK;
}

/* Otherwise an analyser would have to repack padded frames for the sink. */
static GstPadProbeReturn
accept_video_meta (GstPad *pad, GstPadProbeInfo *probe, gpointer unused)
{
  GstQuery *query = GST_PAD_PROBE_INFO_QUERY (probe);

  if (GST_QUERY_TYPE (query) != GST_QUERY_ALLOCATION)
    return GST_PAD_PROBE_OK;
  gst_query_add_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);
  return GST_PAD_PROBE_HANDLED;
}

static void
add_probe (Shoot *shoot, const char *element, const char *pad_name,
    GstPadProbeType type, GstPadProbeCallback callback, gpointer data)
{
  g_autoptr (GstElement) found =
      gst_bin_get_by_name (GST_BIN (shoot->pipeline), element);
  g_autoptr (GstPad) pad = gst_element_get_static_pad (found, pad_name);

  gst_pad_add_probe (pad, type, callback, data, NULL);
}

static void
build_pipeline (Shoot *shoot, const char *source, const char *chain)
{
  g_autofree char *line = g_strdup_printf (
      "%s ! %s ! fakesink name=sink enable-last-sample=false", source, chain);
  g_autoptr (GError) error = NULL;

  shoot->pipeline = gst_parse_launch (line, &error);
  g_assert_no_error (error);
  harness_give_context (shoot->pipeline);
  add_probe (shoot, "sink", "sink", GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM,
      accept_video_meta, NULL);
}

/* Plays and frees the pipeline, and returns its digest. */
static char *
play (Shoot *shoot, gboolean source_fails)
{
  g_autoptr (GstBus) bus = gst_element_get_bus (shoot->pipeline);
  g_autoptr (GError) error = NULL;
  GString *digest = g_string_new (NULL);
  g_autofree char *debug = NULL;

  add_probe (
      shoot, "sink", "sink", GST_PAD_PROBE_TYPE_BUFFER, note_result, digest);
  gst_element_set_state (shoot->pipeline, GST_STATE_PLAYING);
  g_autoptr (GstMessage) end = gst_bus_timed_pop_filtered (
      bus, 300 * GST_SECOND, GST_MESSAGE_EOS | GST_MESSAGE_ERROR);

  if (!end)
    g_error ("the pipeline hangs");
  if (GST_MESSAGE_TYPE (end) == GST_MESSAGE_ERROR)
    gst_message_parse_error (end, &error, &debug);
  gst_element_set_state (shoot->pipeline, GST_STATE_NULL);

  if (source_fails)
    g_assert_true (error && g_str_equal (GST_MESSAGE_SRC_NAME (end), "source"));
  else if (error)
    g_error ("%s: %s", error->message, debug);
  gst_clear_object (&shoot->pipeline);
  return g_string_free (digest, FALSE);
}

static char *
play_camera (Shoot *shoot, const char *chain)
{
  const Take *take = shoot->take;
  g_autofree char *camera = rehearsal
      ? g_strdup ("videotestsrc pattern=circular horizontal-speed=2")
      : g_strdup_printf ("v4l2src device=%s io-mode=%s "
                         "extra-controls=c,horizontal_movement=4",
            take->device, take->io_mode);
  g_autofree char *source =
      g_strdup_printf ("%s name=source num-buffers=%d ! capsfilter name=size "
                       "caps-change-mode=delayed",
          camera, N_FRAMES);

  build_pipeline (shoot, source, chain);
  set_size (shoot, 320, 180);
  add_probe (
      shoot, "source", "src", GST_PAD_PROBE_TYPE_BUFFER, record_frame, shoot);
  if (!rehearsal)
    add_probe (shoot, "source", "src",
        GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM | GST_PAD_PROBE_TYPE_PULL,
        change_allocation, shoot);
  return play (shoot, !rehearsal && take->twists & UNPLUGGED);
}

static char *
play_files (Shoot *shoot, const char *chain)
{
  g_autofree char *caps =
      gst_caps_to_string (gst_sample_get_caps (shoot->frames->pdata[0]));
  g_autofree char *source = g_strdup_printf (
      "multifilesrc name=source location=%s/%%u.raw caps=\"%s\"", shoot->folder,
      caps);

  build_pipeline (shoot, source, chain);
  add_probe (
      shoot, "source", "src", GST_PAD_PROBE_TYPE_BUFFER, restore_frame, shoot);
  return play (shoot, FALSE);
}

/* Returns the digest, in which the camera and the files have agreed. */
static char *
shoot_take (const Take *take, const char *chain)
{
  g_autoptr (GPtrArray) frames =
      g_ptr_array_new_with_free_func ((GDestroyNotify) gst_mini_object_unref);
  g_autoptr (GHashTable) dmabufs = g_hash_table_new (NULL, NULL);
  g_autofree char *folder = g_dir_make_tmp (NULL, NULL);
  Shoot shoot = { take, .folder = folder, frames, .dmabufs = dmabufs };

  g_print ("  %s io-mode=%s %s%s%s%s%s: %.20s\n", take->device, take->io_mode,
      take->format, take->twists & PADDED ? ", padded" : "",
      take->twists & FEW_BUFFERS ? ", few buffers" : "",
      take->twists & RESIZED ? ", resized" : "",
      take->twists & UNPLUGGED ? ", unplugged" : "", chain);
  n_expected_ways = n_other_ways = 0;
  char *live = play_camera (&shoot, chain);

  if (!rehearsal && take->n_dmabufs > 0)
    g_assert_true (n_expected_ways > 0 && n_other_ways == 0);
  /* v4l2src starts with two, and adds one whenever the driver has none left. */
  if (take->twists & FEW_BUFFERS && !(take->twists & RESIZED))
    g_assert_cmpuint (
        g_hash_table_size (dmabufs), <=, CLV_FRAMES_IN_FLIGHT + 2);
  g_assert_cmpuint (
      frames->len, >=, take->twists & UNPLUGGED ? EVENT_FRAME : N_FRAMES);
  g_assert_cmpint (!(take->twists & RESIZED), ==,
      gst_caps_is_equal (gst_sample_get_caps (frames->pdata[0]),
          gst_sample_get_caps (frames->pdata[frames->len - 1])));

  g_autofree char *replayed = play_files (&shoot, chain);
  g_assert_cmpstr (live, ==, replayed);

  for (guint i = 0; i < frames->len; i++) {
    g_autofree char *path = name_file (&shoot, i);

    g_remove (path);
  }
  g_rmdir (folder);
  return live;
}

GST_START_TEST (test_take)
{
  static int next_spare = FIRST_SPARE_CAMERA;
  char spare[32];
  Take take = takes[__i__];

  if (!take.device) {
    g_snprintf (spare, sizeof spare, "/dev/video%d", next_spare++);
    take.device = spare;
  }

  g_autofree char *digest = shoot_take (&take, CHAIN);
  g_auto (GStrv) lines = g_strsplit (digest, "\n", -1);

  /* The picture moves, so a stale frame would show. */
  digest_assert_results (digest);
  for (char **line = lines; line[1]; line++)
    g_assert_cmpstr (line[0], !=, line[1]);
}
GST_END_TEST;

GST_START_TEST (test_element)
{
  static const Take take = { MULTI_PLANAR, "dmabuf", "NV12", 2,
    PADDED | FEW_BUFFERS };
  g_autofree char *digest = shoot_take (&take, registry_tiny_chain (__i__));

  g_assert_cmpstr (digest, !=, "");
}
GST_END_TEST;

/* Nothing forks, so the cases take the drivers in turn. */
static void
set_up (void)
{
  driver++;
  g_print ("Driver: %s\n", drivers[driver].name);
  *layer_settings () = (LayerSettings){ 0 };
  if (drivers[driver].mali)
    layer_pose ("mali");
  layer_settings ()->import = drivers[driver].import;
  harness_share_context ();
}

static Suite *
vivid_suite (void)
{
  Suite *suite = suite_create ("vivid");

  rehearsal = g_getenv ("CLV_REHEARSAL") != NULL;
  g_setenv ("CK_FORK", "no", TRUE);
  if (!g_getenv ("GST_DEBUG"))
    gst_debug_remove_log_function (gst_debug_log_default);
  gst_debug_add_log_function (count_way, NULL, NULL);
  gst_debug_set_threshold_for_name ("cl*", GST_LEVEL_INFO);

  for (guint i = 0; i < G_N_ELEMENTS (drivers); i++) {
    TCase *tcase = tcase_create (drivers[i].name);

    suite_add_tcase (suite, tcase);
    tcase_add_unchecked_fixture (tcase, set_up, harness_unshare_context);
    tcase_add_loop_test (tcase, test_take, 0, drivers[i].n_takes);
    if (drivers[i].import == LAYER_IMPORT_ARM)
      tcase_add_loop_test (
          tcase, test_element, 0, registry_count_device_elements ());
  }
  return suite;
}

GST_CHECK_MAIN (vivid);
