// Between traces and Gantry's timelines, in both directions.
#pragma once

#include <string>
#include <vector>

#include "core/model/timeline.h"
#include "core/network/observer.h"
#include "core/network/trace.h"

namespace gantry::network {

/// An MPI program's own ranks and messages. Of any other run, each node is a rank, and each
/// transfer a message that starts when it did in the run.
Trace trace_of(const Timeline& timeline, const std::string& name);

/// Makes a timeline of the start of a replay: a node for each rank, a span for each stretch of
/// computing, and a transfer for each message.
class TimelineMaker : public Observer {
 public:
  explicit TimelineMaker(const Trace& trace) : trace_(trace) {}

  void computed(int record, double from, double to) override;
  void delivered(const Delivery& delivery) override;
  Timeline finish() &&;

 private:
  bool has_room(double time);

  const Trace& trace_;
  Timeline timeline_{};
};

}  // namespace gantry::network
