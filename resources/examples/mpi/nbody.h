// Bodies of equal mass under softened gravity. Forces and totals are summed as integers, which add
// up the same in any order, so the answer does not depend on how the bodies are cut into blocks.
#pragma once

#include <math.h>
#include <stdint.h>

#include "example.h"

enum { kAxes = 3, kTotals = 2 };
static const double kTimeStep = 0.01, kSoftening = 0.01;
static const double kUnits = 0x1p30;  // Of a sum, to 1.

typedef struct {
  double x[kAxes];
} Point;

typedef struct {
  Point place, velocity;
  int64_t pull[kAxes];
} Body;

// At rest, spread evenly over a cube by a Kronecker sequence.
static inline void create(Body* bodies, int first, int count) {
  const double strides[kAxes] = {sqrt(2), sqrt(3), sqrt(5)};
  for (int i = 0; i < count; ++i) {
    for (int k = 0; k < kAxes; ++k) bodies[i].place.x[k] = fmod((first + i) * strides[k], 1) - 0.5;
  }
}

static inline void copy_places(const Body* bodies, int count, Point* places) {
  for (int i = 0; i < count; ++i) places[i] = bodies[i].place;
}

static inline void attract(Body* bodies, int count, const Point* visitors, int visitor_count) {
  for (Body* body = bodies; body < bodies + count; ++body) {
    for (const Point* other = visitors; other < visitors + visitor_count; ++other) {
      const double x = other->x[0] - body->place.x[0], y = other->x[1] - body->place.x[1],
                   z = other->x[2] - body->place.x[2];
      const double square = x * x + y * y + z * z + kSoftening;
      const double strength = kUnits / (square * sqrt(square));
      body->pull[0] += (int64_t)(x * strength);
      body->pull[1] += (int64_t)(y * strength);
      body->pull[2] += (int64_t)(z * strength);
    }
  }
}

// `all` is the number of bodies in all blocks.
static inline void move(Body* bodies, int count, int all) {
  for (Body* body = bodies; body < bodies + count; ++body) {
    for (int k = 0; k < kAxes; ++k) {
      body->velocity.x[k] += kTimeStep * (double)body->pull[k] / kUnits / all;
      body->place.x[k] += kTimeStep * body->velocity.x[k];
      body->pull[k] = 0;
    }
  }
}

// Adds the squares of the distances from the centre, and of the speeds.
static inline void add_up(const Body* bodies, int count, int64_t totals[kTotals]) {
  for (const Body* body = bodies; body < bodies + count; ++body) {
    for (int k = 0; k < kAxes; ++k) {
      totals[0] += (int64_t)(body->place.x[k] * body->place.x[k] * kUnits);
      totals[1] += (int64_t)(body->velocity.x[k] * body->velocity.x[k] * kUnits);
    }
  }
}

static inline void report(const Call* call, const int64_t totals[kTotals]) {
  printf("%d bodies after %d steps: radius %.12f, kinetic energy %.12f\n", call->size, call->steps,
         sqrt((double)totals[0] / kUnits / call->size),
         (double)totals[1] / kUnits / call->size / 2);
}
