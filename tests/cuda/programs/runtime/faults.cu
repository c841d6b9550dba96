// Errors, calls that are not forwarded, and a lost server.
#include <sys/wait.h>

#include "tests/cuda/programs/runtime/common.cuh"

namespace {

void errors() {
  int *device = on_device(Ints(4)), host[4] = {};
  add<<<1, 2000>>>(device, 4, 1);
  const cudaError_t error = cudaPeekAtLastError();
  CLAIM(error == cudaErrorInvalidConfiguration || error == cudaErrorInvalidValue);
  std::thread([] { OK(cudaGetLastError()); }).join();
  OK(cudaDeviceSynchronize());
  GIVES(cudaGetLastError(), error);
  OK(cudaGetLastError());
  GIVES(cudaMemcpy(host, device + 1, sizeof host, cudaMemcpyDeviceToHost), cudaErrorInvalidValue);
  GIVES(cudaFree(device + 1), cudaErrorInvalidValue);
  void* huge = nullptr;
  GIVES(cudaMalloc(&huge, std::size_t{1} << 50), cudaErrorMemoryAllocation);
  CLAIM(fetched(device, 4) == Ints(4));

  add_to(nullptr, 1, 1);
  GIVES(cudaMemcpy(host, device, sizeof host, cudaMemcpyDeviceToHost), cudaErrorIllegalAddress);
  GIVES(cudaGetLastError(), cudaErrorIllegalAddress);
  GIVES(cudaMalloc(&huge, 1), cudaErrorIllegalAddress);
  std::thread([] { GIVES(cudaDeviceSynchronize(), cudaErrorIllegalAddress); }).join();
}

void refusals() {
  void* memory = nullptr;
  for (int round = 0; round < 2; ++round)
    GIVES(cudaMallocManaged(&memory, 4), cudaErrorNotSupported);
  GIVES(cudaGetLastError(), cudaErrorNotSupported);
  int *host = pinned({1}), maps = 1;
  OK(cudaDeviceGetAttribute(&maps, cudaDevAttrCanMapHostMemory, 0));
  CLAIM(maps == 0);
  GIVES(cudaHostGetDevicePointer(&memory, host, 0), cudaErrorNotSupported);
  add_to(host, 1, 1);
  GIVES(cudaDeviceSynchronize(), cudaErrorNotSupported);

  int *device = on_device(Ints(1)), one = 1;
  if (fork() == 0) _exit(cudaDeviceSynchronize());
  int status = 0;
  wait(&status);
  CLAIM(WEXITSTATUS(status) == cudaErrorInitializationError && fetched(device, 1) == Ints(1));

  // Only the server can know that this grid is too large.
  constexpr cudaError_t kLate = cudaErrorCooperativeLaunchTooLarge;
  void* arguments[] = {static_cast<void*>(&device), &one, &one};
  cudaStream_t held = new_stream();
  Gate gate(held);
  OK(cudaMemcpyAsync(host, device, sizeof(int), cudaMemcpyDeviceToHost, held));
  OK(cudaLaunchCooperativeKernel(add, 1'000'000, 1024, arguments));
  cudaError_t told = cudaSuccess;
  const auto tell = [](cudaStream_t, cudaError_t error, void* to) {
    *static_cast<cudaError_t*>(to) = error;
  };
  OK(cudaStreamAddCallback(held, tell, &told, 0));
  GIVES(cudaStreamSynchronize(nullptr), kLate);
  GIVES(cudaMemcpy(&one, device, sizeof one, cudaMemcpyDeviceToHost), kLate);
  std::thread([] { GIVES(cudaDeviceSynchronize(), kLate); }).join();
  gate.is_open = true;
  OK(cudaDeviceReset());
  // Once a call has failed, the program may have freed what a copy was going to.
  CLAIM(told == kLate && *host == 1 && fetched(on_device(Ints{5}), 1) == Ints({5}));
}

/// For the test to kill one side, or to cut the link.
void endless(void (*step)(int*)) {
  int* const device = on_device(Ints(kMany));
  std::printf("running\n");
  std::fflush(stdout);
  while (cudaPeekAtLastError() == cudaSuccess) step(device);
  GIVES(cudaGetLastError(), cudaErrorDevicesUnavailable);
  GIVES(cudaMemset(device, 0, 1), cudaErrorDevicesUnavailable);
  GIVES(cudaDeviceReset(), cudaErrorDevicesUnavailable);
}

void endless_wait() {
  endless([](int*) {
    linger<<<1, 1>>>(600'000);
    cudaDeviceSynchronize();
  });
}

void endless_upload() {
  endless([](int* device) {
    static const Ints kValues(kMany);
    cudaMemcpyAsync(device, kValues.data(), kManyBytes, cudaMemcpyHostToDevice);
  });
}

}  // namespace

std::vector<Check> checks_of_faults() {
  return {CHECK(errors), CHECK(refusals), CHECK(endless_wait), CHECK(endless_upload)};
}
