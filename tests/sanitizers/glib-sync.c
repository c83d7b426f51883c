/* SPDX-License-Identifier: MIT */
/* GLib synchronises with futexes and atomics that ThreadSanitizer cannot see.
 * Preloaded, this tells it what GLib's and GStreamer's calls guarantee. */
#include <dlfcn.h>
#include <sanitizer/tsan_interface.h>
#include <stdint.h>

/* All take at most five integers or pointers, and return at most one. */
typedef intptr_t (*Call) (void *, void *, void *, void *, void *);

#define PARAMETERS void *a, void *b, void *c, void *d, void *e
#define WRAP(name, before, after) \
  __attribute__ ((visibility ("default"))) intptr_t name (PARAMETERS); \
  intptr_t name (PARAMETERS) \
  { \
    static Call next; \
    if (!next) \
      next = (Call) dlsym (RTLD_NEXT, #name); \
    before; \
    intptr_t result = next (a, b, c, d, e); \
    after; \
    return result; \
  }
#define TAKES(name) WRAP (name, , __tsan_acquire (a))
#define GIVES(name) WRAP (name, __tsan_release (a), )

/* Stands for the one-time set-up of all types, and for all thread pools. */
static char types, pools;

static void
run_task (void *data, void *user_data)
{
  /* The function and its data, as g_thread_pool_new() below left them. */
  void **task = user_data;

  __tsan_acquire (data);
  ((void (*) (void *, void *)) task[0]) (data, task[1]);
  __tsan_release (&pools);
}

static void
watch_tasks (void **func, void **user_data)
{
  static void *tasks[1 << 16][2];
  static int used;
  void **task = tasks[__atomic_fetch_add (&used, 1, __ATOMIC_RELAXED) & 0xffff];

  task[0] = *func;
  task[1] = *user_data;
  *func = (void *) run_task;
  *user_data = task;
}

static intptr_t
call (const char *name, void *object)
{
  return ((Call) dlsym (RTLD_DEFAULT, name)) (object, NULL, NULL, NULL, NULL);
}

/* The start of a GstMiniObject. Its header would clash with the wrappers. */
typedef struct
{
  uintptr_t type;
  int refcount, lockstate, flags;
  void *copy;
  int (*dispose) (void *object);
} MiniObject;

static int (*dispose_buffer) (void *buffer);

static int
acquire_and_dispose (void *buffer)
{
  __tsan_acquire (buffer);
  return dispose_buffer (buffer);
}

/* GStreamer often drops a buffer's last reference out of our sight. This puts
 * the moment before its metas are freed back in view. */
static void
watch_disposal (MiniObject *buffer)
{
  if (buffer->dispose != acquire_and_dispose)
    dispose_buffer = buffer->dispose;
  buffer->dispose = acquire_and_dispose;
}

/* clang-format off */
TAKES (g_mutex_lock) GIVES (g_mutex_unlock)
TAKES (g_rec_mutex_lock) GIVES (g_rec_mutex_unlock)
TAKES (g_rw_lock_writer_lock) GIVES (g_rw_lock_writer_unlock)
TAKES (g_rw_lock_reader_lock) GIVES (g_rw_lock_reader_unlock)
TAKES (g_async_queue_pop) GIVES (g_async_queue_push)
TAKES (g_async_queue_lock) GIVES (g_async_queue_unlock)
WRAP (g_cond_wait, __tsan_release (b), __tsan_acquire (b))
WRAP (g_cond_wait_until, __tsan_release (b), __tsan_acquire (b))
TAKES (g_once_init_enter) GIVES (g_once_init_leave)
WRAP (g_type_class_ref, , __tsan_acquire (&types); __tsan_release (&types))
WRAP (g_thread_pool_new, watch_tasks (&a, &b), )
WRAP (g_thread_pool_push, __tsan_release (b), )
WRAP (g_thread_pool_free, , __tsan_acquire (&pools))
/* Whoever drops the last reference sees what the others did. Which one that is
 * cannot be told from here, so every unref counts, and may hide a race. */
WRAP (gst_mini_object_unref, __tsan_release (a); __tsan_acquire (a), )
WRAP (gst_clear_mini_object,
    if (*(void **) a) __tsan_release (*(void **) a), )
WRAP (gst_pad_push, __tsan_release (b), )
WRAP (gst_buffer_add_meta, watch_disposal (a), )
WRAP (g_object_unref, __tsan_release (a); __tsan_acquire (a), )
WRAP (g_bytes_unref, __tsan_release (a); __tsan_acquire (a), )
WRAP (g_atomic_rc_box_release_full, __tsan_release (a); __tsan_acquire (a), )
/* This copies a shared object and then unrefs it out of our sight, so keep a
 * reference that is dropped in view. */
WRAP (gst_mini_object_make_writable,
    int shared = !(int) call ("gst_mini_object_is_writable", a);
    if (shared) call ("gst_mini_object_ref", a),
    if (shared) call ("gst_mini_object_unref", a))
WRAP (gst_buffer_pool_acquire_buffer, , __tsan_acquire (a))
GIVES (gst_buffer_pool_release_buffer)
    /* clang-format on */
