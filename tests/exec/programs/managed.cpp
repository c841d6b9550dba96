#include <cuda_runtime_api.h>

const char* try_managed_memory() {
  void* memory = nullptr;
  return cudaGetErrorName(cudaMallocManaged(&memory, 1));
}
