/* SPDX-License-Identifier: MIT */
/* The fit is a membrane: its nodes f minimise
 *
 *   sum of w_i |f (from_i) - (to_i - from_i)|^2
 *     + TENSION sum over neighbours |f_a - f_b|^2 + PULL sum of |f_a|^2 */
#include "field.h"

#include "cl/camera/cholesky.h"

/* Both are relative to a node's share of the frame. */
#define TENSION (0.08 / CLV_FIELD_NODES)
#define PULL (0.02 / CLV_FIELD_NODES)
#define REACH (CLV_FIELD_COLUMNS + 1)

/* The four nodes around a point, in rising order, and their shares in it. */
typedef struct
{
  int nodes[4];
  double shares[4];
} Cell;

static Cell
find_cell (ClvPoint corner, ClvPoint at)
{
  double x = CLAMP ((at.x / corner.x + 1) / 2, 0, 1) * (CLV_FIELD_COLUMNS - 1);
  double y = CLAMP ((at.y / corner.y + 1) / 2, 0, 1) * (CLV_FIELD_ROWS - 1);
  int column = MIN ((int) x, CLV_FIELD_COLUMNS - 2);
  int row = MIN ((int) y, CLV_FIELD_ROWS - 2);
  int node = row * CLV_FIELD_COLUMNS + column;

  x -= column;
  y -= row;
  return (Cell){
    { node, node + 1, node + CLV_FIELD_COLUMNS, node + CLV_FIELD_COLUMNS + 1 },
    { (1 - x) * (1 - y), x * (1 - y), (1 - x) * y, x * y },
  };
}

ClvPoint
clv_field_at (const ClvField *field, ClvPoint corner, ClvPoint at)
{
  Cell cell = find_cell (corner, at);
  ClvPoint vector = { 0, 0 };

  for (int i = 0; i < 4; i++) {
    vector.x += cell.shares[i] * field->x[cell.nodes[i]];
    vector.y += cell.shares[i] * field->y[cell.nodes[i]];
  }
  return vector;
}

static void
link_nodes (const ClvBand *band, int node, int earlier)
{
  clv_band_row (band, node)[node] += TENSION;
  clv_band_row (band, earlier)[earlier] += TENSION;
  clv_band_row (band, node)[earlier] -= TENSION;
}

ClvField
clv_field_fit (const ClvMatch *matches, int n_matches, ClvPoint corner)
{
  double values[CLV_FIELD_NODES * (REACH + 1)] = { 0 };
  ClvBand band = { values, CLV_FIELD_NODES, REACH, REACH };
  ClvField field = { { 0 } };

  for (int node = 0; node < CLV_FIELD_NODES; node++) {
    clv_band_row (&band, node)[node] += PULL;
    if (node % CLV_FIELD_COLUMNS > 0)
      link_nodes (&band, node, node - 1);
    if (node >= CLV_FIELD_COLUMNS)
      link_nodes (&band, node, node - CLV_FIELD_COLUMNS);
  }
  for (const ClvMatch *match = matches; match < matches + n_matches; match++) {
    Cell cell = find_cell (corner, match->from);

    for (int i = 0; i < 4; i++) {
      double weight = match->weight * cell.shares[i];

      field.x[cell.nodes[i]] += weight * (match->to.x - match->from.x);
      field.y[cell.nodes[i]] += weight * (match->to.y - match->from.y);
      for (int j = 0; j <= i; j++)
        clv_band_row (&band, cell.nodes[i])[cell.nodes[j]] +=
            weight * cell.shares[j];
    }
  }
  clv_band_factor (&band);
  clv_band_solve (&band, field.x);
  clv_band_solve (&band, field.y);
  return field;
}

void
clv_field_mix (
    ClvField *field, double keep, double factor, const ClvField *other)
{
  for (int i = 0; i < CLV_FIELD_NODES; i++) {
    field->x[i] = keep * field->x[i] + factor * other->x[i];
    field->y[i] = keep * field->y[i] + factor * other->y[i];
  }
}
