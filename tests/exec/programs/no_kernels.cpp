#include <cuda_runtime_api.h>

// As when nvcc links a program that has no kernels: the section is there, and nothing registers it.
[[gnu::section(".nv_fatbin"), gnu::used, gnu::retain]] const char kNoKernels = 0;

int main() { return cudaDeviceSynchronize(); }
