/* SPDX-License-Identifier: MIT */
/* Plain Lucas-Kanade on one level. */

/* Keeps the window's cells, and adds up gx gx, gx gy and gy gy. */
INLINE void
prepare (Scratch scratch, Share share, Level level, Window window, Sum *sums)
{
  for (int strip = share.first_strip; LANES * strip < window.size;
       strip += GROUP_SIZE) {
    Scharr scharr = scharr_start (level, window, strip);

    for (int y = share.top - 3; y < share.bottom; y++) {
      Cell cell = scharr_next (&scharr, level, window, strip, y);

      if (y >= share.top) {
        store_cell (scratch, strip * window.size + y, cell);
        sums[0] = add_product (sums[0], cell.gx, cell.gx);
        sums[1] = add_product (sums[1], cell.gx, cell.gy);
        sums[2] = add_product (sums[2], cell.gy, cell.gy);
      }
    }
  }
}

/* Adds up d gx and d gy, or |d| for the @error, where d is @level less the
 * cells. */
INLINE void
compare (Scratch scratch, Share share, Level level, Window window, bool error,
    Sum *sums)
{
  for (int strip = share.first_strip; LANES * strip < window.size;
       strip += GROUP_SIZE) {
    Run used = lanes_within (LANES * strip, window.size);
    Run above = sample_across (level, window, strip, share.top);

    for (int y = share.top; y < share.bottom; y++) {
      Run below = sample_across (level, window, strip, y + 1);
      Cell cell = load_cell (scratch, strip * window.size + y);
      Run d = lerp (above, below, window.fraction.y) - cell.value;

      if (error) {
        sums[2] = add_product (sums[2], MAX (d, -d), used);
      } else {
        sums[0] = add_product (sums[0], d, cell.gx);
        sums[1] = add_product (sums[1], d, cell.gy);
      }
      above = below;
    }
  }
}

/* Searches @to, from @estimate, for what is around @point in @from. An error
 * takes one more comparison, so it is found only if @with_error. */
INLINE Match
search (Scratch scratch, const Settings *settings, Level from, float2 point,
    Level to, float2 estimate, bool with_error)
{
  int size = settings->window;
  Share share = share_window (size);
  Match match = { estimate, 0, TRACK_TRACKED };
  float2 last_step = NO_STEP;
  Sum sums[8];

  clear_sums (sums, 8);
  prefetch_window (from, point, size);
  prefetch_window (to, estimate, size);
  prepare (scratch, share, from, window_at (point, size), sums + 4);

  bool busy = true, arrived = false;

  for (int i = 1; busy; i++) {
    bool touches = window_touches (to, match.position, size);
    Window window = window_at (touches ? match.position : point, size);
    float4 totals[2];

    clear_sums (sums, 4);
    /* Two calls, so that each loop is compiled for its own case. */
    if (arrived)
      compare (scratch, share, to, window, true, sums);
    else
      compare (scratch, share, to, window, false, sums);
    total_sums (scratch, sums, 2, totals);

    float3 g = totals[1].xyz;

    if (!touches)
      match.status = TRACK_LEFT_FRAME;
    else if (i == 1 && !has_texture (g, size * size, settings->min_eigenvalue))
      match.status = TRACK_LOW_TEXTURE;
    match.error = totals[0].z / (size * size);
    busy = match.status == TRACK_TRACKED && !arrived;
    if (busy) {
      arrived = take_step (&match.position, newton_step (g, totals[0].xy),
                    &last_step, settings->epsilon) ||
          i == settings->iterations;
      busy = with_error || !arrived;
    }
  }
  return match;
}

/* Searches forward from the estimate in @match, and then back. */
INLINE Match
follow (Scratch scratch, const Settings *settings, Job job, Match match)
{
  int levels = settings->levels;
  int searches = settings->fb_threshold > 0 ? 2 * levels : levels;
  float2 expected = match.position - job.start, estimate = match.position;

  for (int i = 0; i < searches && match.status == TRACK_TRACKED; i++) {
    bool back = i >= levels;
    int level = (back ? 2 : 1) * levels - 1 - i;
    float scale = 1 << level;
    Match found = search (scratch, settings,
        frame_level (settings, back ? job.current : job.previous, level),
        (back ? match.position : job.start) / scale,
        frame_level (settings, back ? job.previous : job.current, level),
        estimate / scale, !back && level == 0);

    estimate = found.position * scale;
    if (level == 0 && back) {
      match.status = backward_status (settings, job, found);
    } else if (level == 0) {
      match = found;
      match.status = forward_status (settings, found);
      estimate -= expected;
    }
  }
  return match;
}
