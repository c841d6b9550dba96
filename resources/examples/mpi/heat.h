// Heat spreads over a square plate, whose top edge is held at 1 and whose other edges at 0. The
// plate is cut into strips of rows. The total is summed as an integer, so the answer does not
// depend on the number of strips.
#pragma once

#include <stdint.h>

#include "example.h"

static const double kUnits = 0x1p30;  // Of the total, to 1.

// Rows 1 to `rows` are its own. Rows 0 and `rows + 1` are a neighbour's, or an edge.
typedef struct {
  int rows, side;
  double *now, *next;
} Strip;

static inline double* row_of(const Strip* strip, int row) {
  return strip->now + (size_t)row * strip->side;
}

static inline Strip cold_strip(int block, int blocks, int side) {
  const int rows = length_of(block, blocks, side);
  const size_t cells = (size_t)(rows + 2) * side;
  const Strip strip = {rows, side, allocate(cells, sizeof(double)),
                       allocate(cells, sizeof(double))};
  if (block == 0) {
    for (int x = 0; x < side; ++x) strip.now[x] = strip.next[x] = 1;
  }
  return strip;
}

// One of Jacobi's steps: each cell becomes the mean of its four neighbours.
static inline void spread(Strip* strip) {
  const int side = strip->side;
  for (int row = 1; row <= strip->rows; ++row) {
    const double* old = row_of(strip, row);
    double* fresh = strip->next + (size_t)row * side;
    for (int x = 0; x < side; ++x) {
      const double left = x > 0 ? old[x - 1] : 0, right = x + 1 < side ? old[x + 1] : 0;
      fresh[x] = (old[x - side] + old[x + side] + left + right) / 4;
    }
  }
  double* const used = strip->now;
  strip->now = strip->next;
  strip->next = used;
}

static inline int64_t heat_in(const Strip* strip) {
  int64_t total = 0;
  for (const double* cell = row_of(strip, 1); cell < row_of(strip, strip->rows + 1); ++cell) {
    total += (int64_t)(*cell * kUnits);
  }
  return total;
}

static inline void report(const Call* call, int64_t total) {
  printf("%d x %d cells after %d steps: heat %.9f\n", call->size, call->size, call->steps,
         (double)total / kUnits);
}
