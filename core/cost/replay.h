// What a recorded run would take with its GPUs elsewhere.
//
// The program's own time between exchanges, and forwarding's own work, stay as recorded. A sum of
// round trips times latency and bytes over bandwidth would be simpler, but threads that wait at the
// same time pay the latency once, and share the bandwidth.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/cost/record.h"
#include "core/simulate/flows.h"

namespace gantry::cost {

/// The program's link, which all its servers share. It is the same each way.
using Link = simulate::Flows::Channel;

/// "10Gbit/s:50us", with the latency of one way.
Link parse_link(std::string_view text);
/// "10 Gbit/s, 50 us"
std::string name_of(const Link& link);
/// From InfiniBand in a rack to a line across a continent.
std::vector<Link> usual_links();

double seconds_over(const Link& link, const Record& record);

/// With the GPUs in the program's own machine: its time between exchanges, and the driver's.
double local_seconds(const Record& record);

}  // namespace gantry::cost
