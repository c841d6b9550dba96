// The order of work among streams, callbacks and threads.
#include "tests/cuda/programs/runtime/common.cuh"

namespace {

void streams() {
  cudaStream_t first = new_stream(), second = new_stream();
  cudaEvent_t start = nullptr, end = nullptr;
  OK(cudaEventCreate(&start));
  OK(cudaEventCreate(&end));
  int *device = on_device(counting(kMany)), *host = pinned(Ints(kMany));
  add_to(device, kMany, 0);
  OK(cudaDeviceSynchronize());

  Gate gate(first);
  OK(cudaEventRecord(start, first));
  add_to(device, kMany, 7, first);
  OK(cudaEventRecord(end, first));
  OK(cudaStreamWaitEvent(second, end));
  OK(cudaMemcpyAsync(host, device, kManyBytes, cudaMemcpyDeviceToHost, second));
  GIVES(cudaEventQuery(end), cudaErrorNotReady);
  GIVES(cudaStreamQuery(second), cudaErrorNotReady);
  CLAIM(host[1] == 0);
  gate.is_open = true;
  while (cudaStreamQuery(second) == cudaErrorNotReady) usleep(100);
  CLAIM(Ints(host, host + kMany) == counting(kMany, 7));
  float milliseconds = -1;
  OK(cudaEventElapsedTime(&milliseconds, start, end));
  CLAIM(milliseconds >= 0);
  OK(cudaEventDestroy(start));
  OK(cudaStreamDestroy(first));
  OK(cudaGetLastError());
}

/// In each step the host's buffer is not yet what it will be when the copy is queued.
void pinned_order() {
  cudaStream_t stream = new_stream();
  int *first = on_device(counting(kMany)), *second = on_device(Ints(kMany));
  int* const host = pinned(Ints(kMany));
  linger<<<1, 1, 0, stream>>>(30);
  OK(cudaMemcpyAsync(host, first, kManyBytes, cudaMemcpyDeviceToHost, stream));
  OK(cudaMemcpyAsync(second, host, kManyBytes, cudaMemcpyHostToDevice, stream));
  OK(cudaStreamSynchronize(stream));
  CLAIM(fetched(second, kMany) == counting(kMany));

  // A kernel's first use may wait for the whole GPU, and so must not come behind the gate.
  add_to(first, kMany, 0, stream);
  Gate gate(stream);
  add_to(first, kMany, 1, stream);
  OK(cudaMemcpyAsync(host, first, kManyBytes, cudaMemcpyDeviceToHost, stream));
  const auto raise = [](void* values) {
    for (int index = 0; index < kMany; ++index) static_cast<int*>(values)[index] += 10;
  };
  OK(cudaLaunchHostFunc(stream, raise, host));
  OK(cudaMemcpyAsync(second, host, kManyBytes, cudaMemcpyHostToDevice, stream));
  gate.is_open = true;
  OK(cudaStreamSynchronize(stream));
  CLAIM(fetched(second, kMany) == counting(kMany, 11));

  // A synchronous copy also finishes what came before it.
  linger<<<1, 1>>>(30);
  OK(cudaMemcpyAsync(host, first, kManyBytes, cudaMemcpyDeviceToHost));
  OK(cudaMemcpy(second, Ints(1).data(), sizeof(int), cudaMemcpyHostToDevice));
  CLAIM(Ints(host, host + kMany) == counting(kMany, 1));
}

void pageable_order() {
  cudaStream_t stream = new_stream();
  int* const device = on_device(Ints(kMany));
  for (const int count : {10, kMany}) {
    Ints values = counting(count);
    linger<<<1, 1, 0, stream>>>(10);
    OK(cudaMemcpyAsync(device, values.data(), count * sizeof(int), cudaMemcpyDefault, stream));
    std::fill(values.begin(), values.end(), -1);
    add_to(device, count, 3, stream);
    OK(cudaMemcpyAsync(values.data(), device, count * sizeof(int), cudaMemcpyDefault, stream));
    CLAIM(values == counting(count, 3));
  }
}

/// More launches than the driver's queue holds wait behind a callback.
void callbacks() {
  cudaStream_t stream = new_stream();
  int* const counter = on_device(Ints(1));
  std::string log;
  const auto note = [](cudaStream_t, cudaError_t status, void* text) {
    usleep(30'000);
    *static_cast<std::string*>(text) += status == cudaSuccess ? "done " : "failed ";
  };
  for (int round = 0; round < 2; ++round) {
    OK(cudaStreamAddCallback(stream, note, &log, 0));
    for (int count = 0; count < 3000; ++count) add_to(counter, 1, 1, stream);
  }
  OK(cudaStreamSynchronize(stream));
  CLAIM(log == "done done " && fetched(counter, 1) == Ints({6000}));
}

/// The driver loads the last kernel while the callback still waits for its data.
void first_use() {
  cudaStream_t stream = new_stream();
  int *device = on_device(Ints{7}), *host = pinned({0, 0});
  const auto keep = [](void* pair) { static_cast<int*>(pair)[1] = *static_cast<int*>(pair); };
  linger<<<1, 1, 0, stream>>>(30);
  OK(cudaMemcpyAsync(host, device, sizeof(int), cudaMemcpyDeviceToHost, stream));
  OK(cudaLaunchHostFunc(stream, keep, host));
  add_to(device, 1, 1, stream);
  OK(cudaStreamSynchronize(stream));
  CLAIM(host[1] == 7 && fetched(device, 1) == Ints({8}));
}

void threads() {
  std::vector<std::thread> workers(8);
  for (int number = 0; number < 8; ++number) {
    workers[number] = std::thread([number] {
      const int count = 1 + 40'000 * number;
      int *device = nullptr, *host = pinned(counting(count));
      for (int round = 0; round < 10; ++round) {
        OK(cudaMallocAsync(&device, count * sizeof(int), cudaStreamPerThread));
        OK(cudaMemcpyAsync(device, host, count * sizeof(int), cudaMemcpyDefault,
                           cudaStreamPerThread));
        add_to(device, count, number, cudaStreamPerThread);
        OK(cudaMemcpyAsync(host, device, count * sizeof(int), cudaMemcpyDefault,
                           cudaStreamPerThread));
        OK(cudaFreeAsync(device, cudaStreamPerThread));
        if (round % 2 == 1) OK(cudaStreamSynchronize(cudaStreamPerThread));
      }
      CLAIM(Ints(host, host + count) == counting(count, 10 * number));
    });
  }
  for (std::thread& worker : workers) worker.join();

  // One thread's wait does not hold up another's work.
  cudaStream_t held = new_stream();
  int* const device = on_device(Ints(1));
  Gate gate(held);
  std::thread waiter([&] { OK(cudaStreamSynchronize(held)); });
  usleep(10'000);
  add_to(device, 1, 1);
  CLAIM(fetched(device, 1) == Ints({1}));
  gate.is_open = true;
  waiter.join();
}

}  // namespace

std::vector<Check> checks_of_order() {
  return {CHECK(streams),   CHECK(pinned_order), CHECK(pageable_order),
          CHECK(callbacks), CHECK(first_use),    CHECK(threads)};
}
