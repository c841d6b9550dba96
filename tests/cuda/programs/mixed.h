#pragma once

/// A kernel's argument with gaps between its fields.
struct Mixed {
  char letter;
  double number;
  int list[300];
};
