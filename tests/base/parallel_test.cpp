#include "core/base/parallel.h"

#include <gmock/gmock.h>

#include <stdexcept>

namespace gantry {
namespace {

TEST(ForEachInParallel, GivesEachNumberOnceWhateverTheThreads) {
  for (const int threads : {0, 1, 3, 64}) {
    for (const int count : {0, 1, 50}) {
      std::vector<std::atomic<int>> calls(count);
      for_each_in_parallel(count, threads, [&](std::size_t i) { ++calls.at(i); });
      EXPECT_EQ(std::ranges::count_if(calls, [](const auto& n) { return n == 1; }), count);
    }
  }
}

TEST(ForEachInParallel, ThrowsWhatAnyThreadThrew) {
  for (std::size_t bad = 0; bad < 20; ++bad) {
    const auto work = [&](std::size_t i) {
      if (i == bad) throw std::range_error("bad");
    };
    EXPECT_THROW(for_each_in_parallel(20, 4, work), std::range_error);
  }
}

}  // namespace
}  // namespace gantry
