#pragma once

#include <mutex>

#include "remote/cuda/record.h"

namespace gantry::cuda::client {

/// Now, on the record's clock.
std::chrono::nanoseconds moment();

/// Keeps one device's section of the record, or nothing if the environment names no file.
class Recorder {
 public:
  Recorder(int device, int devices);
  /// Adds to the current phase, which ends with a round trip. Only the counts of `traffic` matter.
  void add(Phase traffic);

 private:
  std::mutex mutex_;
  RecordSection* section_ = nullptr;
  /// Doubles each time that the section is full.
  std::int64_t trips_per_phase_ = 1;
};

/// For the program's exit.
void end_record();

}  // namespace gantry::cuda::client
