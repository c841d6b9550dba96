// What the checks of the runtime share. programs_test.cpp lists those that hold on a local GPU too.
#pragma once

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <numeric>
#include <string>
#include <thread>

#include "tests/cuda/programs/checks.h"

#define CHECK(name) \
  Check { #name, name }

std::vector<Check> checks_of_kernels();
std::vector<Check> checks_of_memory();
std::vector<Check> checks_of_order();
std::vector<Check> checks_of_faults();

__global__ void add(int* values, int count, int amount);
__global__ void linger(int milliseconds);

using Ints = std::vector<int>;
inline constexpr int kMebibyte = 1 << 20;
/// Several pieces, and a part of one.
inline constexpr int kMany = 700'001;
inline constexpr std::size_t kManyBytes = kMany * sizeof(int);

inline Ints counting(int count, int first = 0) {
  Ints values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

inline int* pinned(const Ints& values) {
  int* memory = nullptr;
  OK(cudaMallocHost(&memory, values.size() * sizeof(int)));
  std::copy(values.begin(), values.end(), memory);
  return memory;
}

inline cudaStream_t new_stream() {
  cudaStream_t stream = nullptr;
  OK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  return stream;
}

inline void add_to(int* values, int count, int amount, cudaStream_t stream = nullptr) {
  add<<<(count + 255) / 256, 256, 0, stream>>>(values, count, amount);
}

/// Holds a stream until it is opened.
struct Gate {
  explicit Gate(cudaStream_t stream) {
    const auto wait = [](void* gate) {
      while (!static_cast<Gate*>(gate)->is_open) usleep(200);
    };
    OK(cudaLaunchHostFunc(stream, wait, this));
  }
  std::atomic<bool> is_open = false;
};
