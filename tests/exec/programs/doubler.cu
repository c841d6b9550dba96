// doubler [MEBIBYTES [GATE]]: on each GPU, takes that much memory and doubles 21. It then keeps
// calling CUDA until the file GATE exists, and exits with 0 even if that fails.
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

__global__ void twice(int* value) { *value *= 2; }

int main(int count, char** arguments) {
  const std::size_t bytes = (count > 1 ? std::strtoul(arguments[1], nullptr, 10) : 1) << 20;
  int devices = 0;
  cudaError_t error = cudaGetDeviceCount(&devices);
  for (int device = 0; device < devices && error == cudaSuccess; ++device) {
    int value = 21, *there = nullptr;
    cudaSetDevice(device);
    error = cudaMalloc(&there, bytes);
    if (error != cudaSuccess) break;
    cudaMemcpy(there, &value, sizeof value, cudaMemcpyHostToDevice);
    twice<<<1, 1>>>(there);
    error = cudaMemcpy(&value, there, sizeof value, cudaMemcpyDeviceToHost);
    std::printf("%d\n", value);
  }
  std::fflush(stdout);
  if (error != cudaSuccess) {
    std::puts(cudaGetErrorName(error));
    return 3;
  }
  while (count > 2 && access(arguments[2], F_OK) != 0 && error == cudaSuccess) {
    usleep(10'000);
    error = cudaDeviceSynchronize();
  }
  if (error != cudaSuccess) std::puts("failed");
}
