// These programs are plain CUDA, and know nothing of Gantry. Each runs the check that its argument
// names, and exits with 1 at the first claim that does not hold.
#pragma once

#include <cuda_runtime.h>

#include <cstdio>
#include <cstdlib>
#include <string_view>
#include <vector>

#define CLAIM(condition) claim(condition, #condition, __FILE__, __LINE__)
#define GIVES(call, status) expect(call, status, #call, __FILE__, __LINE__)
#define OK(call) GIVES(call, 0)

inline void claim(bool holds, const char* text, const char* file, int line) {
  if (holds) return;
  std::fprintf(stderr, "%s:%d: not so: %s\n", file, line, text);
  std::exit(1);
}

inline void expect(int status, int expected, const char* call, const char* file, int line) {
  if (status == expected) return;
  std::fprintf(stderr, "%s:%d: %s gave %d, not %d\n", file, line, call, status, expected);
  std::exit(1);
}

struct Check {
  std::string_view name;
  void (*run)();
};

inline int run_named(const std::vector<Check>& checks, int count, char** arguments) {
  for (const Check& check : checks) {
    if (count != 2 || check.name != arguments[1]) continue;
    check.run();
    return 0;
  }
  return 2;
}

template <class Value>
Value* on_device(const std::vector<Value>& values) {
  Value* memory = nullptr;
  OK(cudaMalloc(&memory, values.size() * sizeof(Value)));
  OK(cudaMemcpy(memory, values.data(), values.size() * sizeof(Value), cudaMemcpyHostToDevice));
  return memory;
}

template <class Value>
std::vector<Value> fetched(const Value* memory, std::size_t count) {
  std::vector<Value> values(count);
  OK(cudaMemcpy(values.data(), memory, count * sizeof(Value), cudaMemcpyDeviceToHost));
  return values;
}
