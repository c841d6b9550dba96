#include "app/host/lease.h"

#include <algorithm>

#include "app/host/builtins.h"
#include "app/host/devices.h"
#include "app/host/nodes.h"
#include "core/base/resources.h"
#include "core/run/machine.h"
#include "gpu/monitor.h"

namespace gantry::host {

std::unique_ptr<Lease> open_lease(const Home& home, LeaseOrder order) {
  order.nodes = checked_nodes(home, order.nodes);
  allow_many_processes();
  EngineMeans means{builtins(), gpu::make_monitor(), connect_node, measure_machine()};
  if (std::ranges::count(order.nodes, kLocalNode) > 0) {
    means.machine.gpus = find_devices(*means.monitor, false).usable;
  }
  return std::make_unique<Lease>(home, order, std::move(means));
}

remote::StartedGuest start_guest(Lease& lease, const Share& share, const remote::Guest& guest,
                                 const std::stop_token& stop,
                                 std::shared_ptr<remote::Meter> meter) {
  if (share.machine != kLocalNode) {
    return remote::start_guest(open_host(lease.home(), share.machine, std::move(meter), stop),
                               share, guest, stop);
  }
  const std::vector<std::string> words{program_folder() / "gantry-agent", "host-here"};
  remote::StartedGuest started = remote::start_guest(
      std::make_unique<remote::Stream>(R"(exec "$@")", words, false, std::move(meter)), share,
      guest, stop);
  lease.note_process(share.id, started.process);
  return started;
}

}  // namespace gantry::host
