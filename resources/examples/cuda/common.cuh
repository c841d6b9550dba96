// What both examples need of the CUDA runtime and the command line.
#pragma once

#include <cuda_runtime.h>

#include <cstdio>
#include <cstdlib>
#include <vector>

constexpr int kBlockThreads = 128;

inline int blocks_for(int threads) { return (threads + kBlockThreads - 1) / kBlockThreads; }

[[noreturn]] inline void fail(const char* cause) {
  std::fprintf(stderr, "%s\n", cause);
  std::exit(1);
}

inline void check(cudaError_t status) {
  if (status != cudaSuccess) fail(cudaGetErrorString(status));
}

inline int parse_count(const char* text, const char* what, int least, int most) {
  char* end = nullptr;
  const long count = std::strtol(text, &end, 10);
  if (end != text && *end == '\0' && count >= least && count <= most) return count;
  std::fprintf(stderr, "The number of %s must be from %d to %d.\n", what, least, most);
  std::exit(2);
}

/// Zeroed memory on the current GPU, which lasts until the program ends.
template <class T>
T* allocate(std::size_t count) {
  T* array = nullptr;
  check(cudaMalloc(&array, count * sizeof(T)));
  check(cudaMemset(array, 0, count * sizeof(T)));
  return array;
}

template <class T>
T* upload(const std::vector<T>& values) {
  T* array = allocate<T>(values.size());
  check(cudaMemcpy(array, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice));
  return array;
}

template <class T>
std::vector<T> download(const T* array, std::size_t count) {
  std::vector<T> values(count);
  check(cudaMemcpy(values.data(), array, count * sizeof(T), cudaMemcpyDeviceToHost));
  return values;
}
