// A forwarded CUDA program's traffic, as it was measured.
#pragma once

#include <cstdint>
#include <vector>

#include "core/base/bytes.h"

namespace gantry::cost {

/// Requests to one server, and the wait for its reply. Times are in seconds.
struct Exchange {
  int server = 0;
  /// Since the program's start. All its sending and waiting is taken to lie between these.
  double start = 0, end = 0;
  double serving = 0;    ///< The server's time in the driver.
  double answering = 0;  ///< The part of that which began once it had all the requests.
  std::int64_t calls = 0;
  std::int64_t round_trips = 1;  ///< More where a long run's exchanges were added up.
  Bytes sent{}, received{};

  double length() const { return end - start; }
};

class Record {
 public:
  /// The run lasts `seconds`, or until its last exchange ends if that is later.
  /// Throws `Error` for no exchanges, and for numbers that no run can have.
  Record(double seconds, std::vector<Exchange> exchanges);

  double seconds() const { return seconds_; }
  /// By start. Those of different threads may overlap.
  const std::vector<Exchange>& exchanges() const { return exchanges_; }

 private:
  double seconds_;
  std::vector<Exchange> exchanges_;
};

struct Totals {
  std::int64_t calls = 0, round_trips = 0;
  Bytes sent{}, received{};
};

Totals totals_of(const Record& record);

}  // namespace gantry::cost
