// The kernels, and the checks of launching them and of what they read.
#include "tests/cuda/programs/mixed.h"
#include "tests/cuda/programs/runtime/common.cuh"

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

void thousand_launches() {
  int* const counter = on_device(Ints(1));
  add_to(counter, 1, 0);
  OK(cudaDeviceSynchronize());
  for (int count = 0; count < 1000; ++count) add_to(counter, 1, 1);
  OK(cudaDeviceSynchronize());
  CLAIM(fetched(counter, 1) == Ints({1000}));
}

void long_kernel() {
  linger<<<1, 1>>>(5500);
  OK(cudaDeviceSynchronize());
}

}  // namespace

std::vector<Check> checks_of_kernels() {
  return {CHECK(devices),  CHECK(symbols),           CHECK(launches),   CHECK(textures),
          CHECK(printing), CHECK(thousand_launches), CHECK(long_kernel)};
}
