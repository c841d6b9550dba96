// Allocations and copies.
#include "tests/cuda/programs/runtime/common.cuh"

namespace {

void copies() {
  for (const int count : {1, 16 << 10, (16 << 10) + 1, kMebibyte / 4, 4 * kMany}) {
    int *first = on_device(counting(count)), *second = on_device(Ints(count));
    add_to(first, count, 5);
    OK(cudaMemcpy(second, first, count * sizeof(int), cudaMemcpyDefault));
    OK(cudaMemset(first, 1, count * sizeof(int)));
    CLAIM(fetched(second, count) == counting(count, 5));
    CLAIM(fetched(first, count) == Ints(count, 0x01010101));
    OK(cudaFree(first));
    OK(cudaFree(second));
  }
  int *device = on_device(Ints(4)), *host = pinned({1, 2, 3, 4}), back[4] = {};
  OK(cudaMemcpy(device + 1, host, 3 * sizeof(int), cudaMemcpyDefault));
  OK(cudaMemcpy(back, device, sizeof back, cudaMemcpyDefault));
  OK(cudaMemcpy(host, back, sizeof back, cudaMemcpyDefault));
  CLAIM(Ints(host, host + 4) == Ints({0, 1, 2, 3}));
  const auto type_of = [](const void* pointer) {
    cudaPointerAttributes attributes{};
    OK(cudaPointerGetAttributes(&attributes, pointer));
    return attributes.type;
  };
  CLAIM(type_of(device + 1) == cudaMemoryTypeDevice && type_of(host + 1) == cudaMemoryTypeHost);
  CLAIM(type_of(back) == cudaMemoryTypeUnregistered);
  OK(cudaFreeHost(host));
}

void boxes() {
  constexpr int kWidth = 301, kRows = 1000, kSlices = 3, kHostWidth = kWidth + 7;
  constexpr std::size_t kInt = sizeof(int);
  Ints source = counting(kHostWidth * kRows * kSlices), target(source.size(), -2);
  const auto on_host = [](Ints& values) {
    return make_cudaPitchedPtr(values.data(), kHostWidth * kInt, kHostWidth, kRows);
  };
  const cudaExtent all = make_cudaExtent(kWidth * kInt, kRows, kSlices);
  cudaPitchedPtr first{}, second{};
  OK(cudaMalloc3D(&first, all));
  OK(cudaMalloc3D(&second, all));
  OK(cudaMemset3D(second, 0xff, all));
  cudaMemcpy3DParms copy{nullptr, {}, on_host(source), nullptr, {}, first, all, cudaMemcpyDefault};
  OK(cudaMemcpy3D(&copy));
  // All but the first column, row and slice moves to the corner.
  copy = {nullptr,
          {kInt, 1, 1},
          first,
          nullptr,
          {},
          second,
          {all.width - kInt, kRows - 1, kSlices - 1},
          cudaMemcpyDeviceToDevice};
  OK(cudaMemcpy3D(&copy));
  copy = {nullptr, {}, second, nullptr, {}, on_host(target), all, cudaMemcpyDeviceToHost};
  OK(cudaMemcpy3D(&copy));
  for (int index = 0; index < static_cast<int>(target.size()); ++index) {
    const int x = index % kHostWidth, y = index / kHostWidth % kRows,
              z = index / kHostWidth / kRows;
    const bool was_copied = x < kWidth - 1 && y < kRows - 1 && z < kSlices - 1;
    const int moved = index + 1 + kHostWidth + kHostWidth * kRows;
    CLAIM(target[index] == (x >= kWidth ? -2 : was_copied ? moved : -1));
  }

  Ints corner(6);
  OK(cudaMemset2D(first.ptr, first.pitch, 0, kInt, 2));
  OK(cudaMemcpy2D(corner.data(), 2 * kInt, first.ptr, first.pitch, 2 * kInt, 3, cudaMemcpyDefault));
  CLAIM(corner == Ints({0, 1, 0, kHostWidth + 1, 2 * kHostWidth, 2 * kHostWidth + 1}));
  GIVES(cudaMemcpy2D(corner.data(), kInt, first.ptr, first.pitch, 2 * kInt, 3, cudaMemcpyDefault),
        cudaErrorInvalidPitchValue);
}

void reset() {
  for (int round = 0; round < 2; ++round) {
    int* const device = on_device(counting(kMany));
    add_to(device, kMany, 2, new_stream());
    OK(cudaDeviceSynchronize());
    CLAIM(fetched(device, kMany) == counting(kMany, 2));
    OK(cudaDeviceReset());
  }
}

void two_gpus() {
  int* memory[2] = {};
  for (const int gpu : {0, 1}) {
    OK(cudaSetDevice(gpu));
    memory[gpu] = on_device(counting(kMany, gpu));
  }
  CLAIM(memory[0] != memory[1]);
  CLAIM(fetched(memory[0], kMany) == counting(kMany) && fetched(memory[1], 1) == Ints({1}));
  cudaStream_t second = new_stream();

  OK(cudaSetDevice(0));
  cudaEvent_t is_on_host = nullptr;
  int* const host = pinned(Ints(kMany));
  OK(cudaEventCreate(&is_on_host));
  linger<<<1, 1>>>(30);
  add_to(memory[0], kMany, 10);
  OK(cudaMemcpyAsync(host, memory[0], kManyBytes, cudaMemcpyDefault));
  OK(cudaEventRecord(is_on_host));
  GIVES(cudaEventRecord(is_on_host, second), cudaErrorInvalidResourceHandle);
  OK(cudaStreamWaitEvent(second, is_on_host));
  OK(cudaMemcpyAsync(memory[1], host, kManyBytes, cudaMemcpyDefault, second));
  OK(cudaSetDevice(1));
  add_to(memory[1], kMany, 100, second);
  OK(cudaMemcpyPeerAsync(memory[0], 0, memory[1], 1, kManyBytes, second));
  OK(cudaStreamSynchronize(second));
  CLAIM(fetched(memory[0], kMany) == counting(kMany, 110));
  OK(cudaMemcpy(memory[1], memory[0] + 1, sizeof(int), cudaMemcpyDefault));
  CLAIM(fetched(memory[1], 2) == Ints({111, 111}));
}

/// With a limit of 64 MiB.
void limit() {
  std::size_t free = 0, total = 0;
  void *first = nullptr, *second = nullptr;
  OK(cudaMalloc(&first, 40 * kMebibyte));
  OK(cudaMemGetInfo(&free, &total));
  CLAIM(total == 64 * kMebibyte && free == 24 * kMebibyte);
  GIVES(cudaMalloc(&second, 40 * kMebibyte), cudaErrorMemoryAllocation);
  GIVES(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 40 * kMebibyte), cudaErrorMemoryAllocation);
  cudaArray_t array = nullptr;
  const cudaChannelFormatDesc channel = cudaCreateChannelDesc<float>();
  GIVES(cudaMallocArray(&array, &channel, 4096, 4096), cudaErrorMemoryAllocation);
  OK(cudaFreeAsync(first, new_stream()));
  OK(cudaMalloc(&second, 60 * kMebibyte));
  for (int count = 0; count < 1000; ++count) OK(cudaMalloc(&first, 1000));
}

}  // namespace

std::vector<Check> checks_of_memory() {
  return {CHECK(copies), CHECK(boxes), CHECK(reset), CHECK(two_gpus), CHECK(limit)};
}
