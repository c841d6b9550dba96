// The checks before `refusals` hold on a local GPU too.
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <numeric>
#include <string>
#include <thread>

#include "tests/cuda/programs/checks.h"
#include "tests/cuda/programs/mixed.h"

__device__ int table[4];
/// Makes the module large enough for the server's cache.
__device__ int ballast[32 << 10] = {1};

__global__ void add(int* values, int count, int amount) {
  const int index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index < count) values[index] += amount;
}

__global__ void describe(char letter, Mixed mixed, short small, double* to) {
  to[0] = letter + mixed.letter + mixed.number + mixed.list[299] + small;
  to[1] = gridDim.x + 10 * gridDim.y + 100 * gridDim.z;
  to[2] = blockDim.x + 10 * blockDim.y + 100 * blockDim.z;
}

__global__ void linger(int milliseconds) {
  for (int count = 0; count < 2 * milliseconds; ++count) __nanosleep(500'000);
}

__global__ void sum_table() { table[3] = table[0] + table[1] + table[2]; }
__global__ void greet(int number) { printf("kernel says %d\n", number); }

__global__ void read_texture(cudaTextureObject_t texture, int x, int y, float* to) {
  *to = tex2D<float>(texture, x, y);
}

namespace {

using Ints = std::vector<int>;
constexpr int kMebibyte = 1 << 20;
/// Several pieces, and a part of one.
constexpr int kMany = 700'001;
constexpr std::size_t kManyBytes = kMany * sizeof(int);

Ints counting(int count, int first = 0) {
  Ints values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

int* pinned(const Ints& values) {
  int* memory = nullptr;
  OK(cudaMallocHost(&memory, values.size() * sizeof(int)));
  std::copy(values.begin(), values.end(), memory);
  return memory;
}

cudaStream_t new_stream() {
  cudaStream_t stream = nullptr;
  OK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  return stream;
}

void add_to(int* values, int count, int amount, cudaStream_t stream = nullptr) {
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

void devices() {
  int count = 0, threads = 0, blocks = 0;
  cudaDeviceProp has{};
  cudaFuncAttributes kernel{};
  OK(cudaGetDeviceCount(&count));
  GIVES(cudaSetDevice(count), cudaErrorInvalidDevice);
  OK(cudaGetDeviceProperties(&has, 0));
  OK(cudaDeviceGetAttribute(&threads, cudaDevAttrMaxThreadsPerBlock, 0));
  CLAIM(threads == 1024 && has.maxThreadsPerBlock == 1024 && has.warpSize == 32);
  CLAIM(has.maxThreadsDim[2] == 64 && has.maxGridSize[1] == 65535 && has.major >= 7 && *has.name);
  OK(cudaFuncGetAttributes(&kernel, add));
  OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, add, 256, 0));
  CLAIM(kernel.maxThreadsPerBlock == 1024 && blocks * 256 == has.maxThreadsPerMultiProcessor);
  std::size_t heap = 0;
  OK(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 16 * kMebibyte));
  OK(cudaDeviceGetLimit(&heap, cudaLimitMallocHeapSize));
  CLAIM(heap == 16 * kMebibyte);
  CLAIM(cudaGetErrorName(cudaErrorInvalidPitchValue) == std::string("cudaErrorInvalidPitchValue"));
  CLAIM(cudaGetErrorString(cudaErrorMemoryAllocation) == std::string("out of memory"));
}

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

void symbols() {
  const int terms[] = {20, 300};
  int sum = 0, *address = nullptr;
  std::size_t size = 0;
  OK(cudaGetSymbolAddress(reinterpret_cast<void**>(&address), table));
  OK(cudaGetSymbolSize(&size, table));
  OK(cudaMemset(address, 0, size));
  OK(cudaMemcpyToSymbol(table, terms, sizeof terms, sizeof(int)));
  add_to(address, 1, 1);
  sum_table<<<1, 1>>>();
  OK(cudaMemcpyFromSymbol(&sum, table, sizeof sum, 3 * sizeof(int)));
  CLAIM(sum == 321 && fetched(address, 4) == Ints({1, 20, 300, 321}));
  GIVES(cudaMemcpyToSymbol(table, terms, sizeof terms, 3 * sizeof(int)), cudaErrorInvalidValue);
  GIVES(cudaGetSymbolSize(&size, sum), cudaErrorInvalidSymbol);
}

void launches() {
  using Doubles = std::vector<double>;
  double* const results = on_device(Doubles(3));
  Mixed mixed{2, 0.5, {}};
  mixed.list[299] = 4000;
  describe<<<dim3(1, 2, 3), dim3(4, 5, 6)>>>(1, mixed, -30, results);
  CLAIM(fetched(results, 3) == Doubles({3973.5, 321, 654}));

  int *values = on_device(Ints(2)), count = 2, amount = 10;
  void* arguments[] = {static_cast<void*>(&values), &count, &amount};
  OK(cudaLaunchKernel(add, 1, 2, arguments));
  OK(cudaLaunchCooperativeKernel(add, 1, 1, arguments));
  cudaLaunchAttribute priority{cudaLaunchAttributePriority, {}, {}};
  const cudaLaunchConfig_t config{1, 2, 60'000, nullptr, &priority, 1};
  GIVES(cudaLaunchKernelEx(&config, add, values, 2, 100), cudaErrorInvalidValue);
  OK(cudaFuncSetAttribute(add, cudaFuncAttributeMaxDynamicSharedMemorySize, 60'000));
  OK(cudaLaunchKernelEx(&config, add, values, 2, 100));
  CLAIM(fetched(values, 2) == Ints({120, 110}));
}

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

void textures() {
  std::vector<float> image(8 * 4);
  std::iota(image.begin(), image.end(), 0.F);
  constexpr std::size_t kRowBytes = 8 * sizeof(float);
  float* const result = on_device(std::vector<float>(1));
  const auto texel_of = [&](const cudaResourceDesc& resource) {
    const cudaTextureDesc settings{};
    cudaTextureObject_t texture = 0;
    OK(cudaCreateTextureObject(&texture, &resource, &settings, nullptr));
    read_texture<<<1, 1>>>(texture, 5, 2, result);
    const float value = fetched(result, 1)[0];
    OK(cudaDestroyTextureObject(texture));
    return value;
  };

  const cudaChannelFormatDesc channel = cudaCreateChannelDesc<float>();
  cudaResourceDesc resource{};
  cudaArray_t& array = resource.res.array.array;
  OK(cudaMallocArray(&array, &channel, 8, 4));
  OK(cudaMemcpy2DToArray(array, 0, 0, image.data(), kRowBytes, kRowBytes, 4, cudaMemcpyDefault));
  CLAIM(texel_of(resource) == 21);
  // This older call runs on from one row into the next.
  OK(cudaMemcpyToArray(array, 6 * sizeof(float), 0, image.data(), 17 * sizeof(float),
                       cudaMemcpyDefault));
  CLAIM(texel_of(resource) == 15);
  std::vector<float> row(3);
  const cudaMemcpy3DParms copy{array,     {5, 2, 0},
                               {},        nullptr,
                               {},        {row.data(), kRowBytes, 3, 1},
                               {3, 1, 1}, cudaMemcpyDeviceToHost};
  OK(cudaMemcpy3D(&copy));
  CLAIM(row == std::vector<float>({15, 16, 23}));
  GIVES(cudaMemcpy2DToArray(array, 0, 1, image.data(), kRowBytes, kRowBytes, 4, cudaMemcpyDefault),
        cudaErrorInvalidValue);
  OK(cudaFreeArray(array));

  resource.resType = cudaResourceTypePitch2D;
  auto& rows = resource.res.pitch2D = {nullptr, channel, 8, 4, 0};
  OK(cudaMallocPitch(&rows.devPtr, &rows.pitchInBytes, kRowBytes, 4));
  OK(cudaMemcpy2D(rows.devPtr, rows.pitchInBytes, image.data(), kRowBytes, kRowBytes, 4,
                  cudaMemcpyDefault));
  CLAIM(texel_of(resource) == 21);
}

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

void reset() {
  for (int round = 0; round < 2; ++round) {
    int* const device = on_device(counting(kMany));
    add_to(device, kMany, 2, new_stream());
    OK(cudaDeviceSynchronize());
    CLAIM(fetched(device, kMany) == counting(kMany, 2));
    OK(cudaDeviceReset());
  }
}

void printing() {
  std::printf("before\n");
  greet<<<1, 1>>>(42);
  OK(cudaDeviceSynchronize());
  std::printf("after\n");
  // Also when the synchronisation has nothing left to wait for.
  greet<<<1, 1>>>(43);
  while (cudaStreamQuery(nullptr) == cudaErrorNotReady) usleep(100);
  OK(cudaStreamSynchronize(nullptr));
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

void thousand_launches() {
  int* const counter = on_device(Ints(1));
  add_to(counter, 1, 0);
  OK(cudaDeviceSynchronize());
  for (int count = 0; count < 1000; ++count) add_to(counter, 1, 1);
  OK(cudaDeviceSynchronize());
  CLAIM(fetched(counter, 1) == Ints({1000}));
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

void long_kernel() {
  linger<<<1, 1>>>(3500);
  OK(cudaDeviceSynchronize());
}

}  // namespace

int main(int count, char** arguments) {
#define CHECK(name) \
  Check { #name, name }
  return run_named({CHECK(devices),      CHECK(copies),         CHECK(boxes),
                    CHECK(symbols),      CHECK(launches),       CHECK(streams),
                    CHECK(pinned_order), CHECK(pageable_order), CHECK(callbacks),
                    CHECK(threads),      CHECK(textures),       CHECK(errors),
                    CHECK(reset),        CHECK(printing),       CHECK(refusals),
                    CHECK(two_gpus),     CHECK(limit),          CHECK(thousand_launches),
                    CHECK(endless_wait), CHECK(endless_upload), CHECK(long_kernel),
                    CHECK(first_use)},
                   count, arguments);
}
