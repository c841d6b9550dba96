// Prints launches a second, round trips a second, and bytes a second to the GPU and from it.
#include <algorithm>
#include <chrono>
#include <random>

#include "resources/examples/cuda/common.cuh"

__global__ void nothing(int /*number*/) {}

namespace {

constexpr int kMostLaunches = 1 << 24, kMostMebibytes = 1 << 12, kLaunchesForATrip = 100;
constexpr int kRounds = 3;

/// The best of some rounds. The first also loads the kernel and touches the pages.
template <class Work>
double rate_of(double count, Work work) {
  double best = 0;
  for (int round = 0; round < kRounds; ++round) {
    const auto start = std::chrono::steady_clock::now();
    work();
    check(cudaDeviceSynchronize());
    const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
    best = std::max(best, count / time.count());
  }
  return best;
}

}  // namespace

int main(int count, char** arguments) {
  if (count != 3) fail("Usage: cuda-rates LAUNCHES MEBIBYTES");
  const int launches = parse_count(arguments[1], "launches", kLaunchesForATrip, kMostLaunches);
  const int trips = launches / kLaunchesForATrip;
  const auto bytes =
      std::size_t{1 << 20} * parse_count(arguments[2], "mebibytes", 1, kMostMebibytes);
  // Noise, which no link can compress.
  std::vector<std::uint64_t> sent(bytes / sizeof(std::uint64_t)), received(sent.size());
  std::ranges::generate(sent, std::mt19937_64());
  auto* array = allocate<std::uint64_t>(sent.size());

  const double launch_rate = rate_of(launches, [&] {
    for (int i = 0; i < launches; ++i) nothing<<<1, 1>>>(i);
    check(cudaGetLastError());
  });
  const double trip_rate = rate_of(trips, [&] {
    for (int i = 0; i < trips; ++i) download(array, 1);
  });
  const double to_rate =
      rate_of(bytes, [&] { check(cudaMemcpy(array, sent.data(), bytes, cudaMemcpyHostToDevice)); });
  const double from_rate = rate_of(
      bytes, [&] { check(cudaMemcpy(received.data(), array, bytes, cudaMemcpyDeviceToHost)); });
  if (received != sent) fail("The bytes that came back are not those that were sent.");
  std::printf("%.0f %.0f %.0f %.0f\n", launch_rate, trip_rate, to_rate, from_rate);
}
