#include "remote/ssh/ssh_node.h"

#include "remote/ssh/deploy.h"

namespace gantry::remote {
namespace {

Host host_of(const KnownNode& known) {
  return {known.node.name, parse_ssh_address(known.address), std::make_shared<Meter>()};
}

Opener opener_of(const Host& host) {
  return [host](const std::stop_token& stop) { return attach_to(host, stop); };
}

class SshNode final : public RemoteNode {
 public:
  SshNode(Host host, const std::string& desktop)
      : host_(std::move(host)),
        options_{host_.node, desktop, host_.address},
        machine_(make_machine(options_, opener_of(host_))) {}
  ~SshNode() override { machine_->close(false); }

  NodeNews exchange(const Appetite& /*appetite*/) override {
    const bool is_gone = machine_->state().health == MachineState::Health::kGone;
    NodeNews news{.crossings = host_.meter->take(host_.node), .notices = machine_->take_notices()};
    if (!is_gone) {
      if (machine_->was_reached()) news.machines = {machine_};
    } else if (machine_->was_forgotten()) {
      options_.first_patience = options_.patience;
      machine_ = make_machine(options_, opener_of(host_));
    } else {
      news.has_given_up = true;
    }
    return news;
  }

 private:
  Host host_;
  MachineOptions options_;
  std::shared_ptr<AgentMachine> machine_;
};

}  // namespace

Address parse_ssh_address(const std::string& text) {
  Address address = parse_address(text);
  if (address.host.empty()) throw Error("The address has no host. Write ssh://[USER@]HOST[:PORT].");
  return address;
}

std::unique_ptr<RemoteNode> connect_ssh_node(const KnownNode& node, const std::string& desktop) {
  return std::make_unique<SshNode>(host_of(node), desktop);
}

std::unique_ptr<Stream> open_ssh_host(const KnownNode& node, const std::string& /*desktop*/,
                                      const std::string& machine, std::shared_ptr<Meter> meter,
                                      const std::stop_token& stop) {
  return attach_to({machine, parse_ssh_address(node.address), std::move(meter)}, stop, "host");
}

NodeReport survey_host(const Host& host, bool retires, const std::stop_token& stop) {
  // A person is waiting, and can try again.
  const auto machine = make_machine({host.node, "", host.address, {}, {}}, opener_of(host));
  NodeReport report{machine->measure(stop), machine->gpu_problems()};
  if (retires) machine->close(true);
  return report;
}

NodeReport survey_ssh_node(const KnownNode& node, const std::stop_token& stop) {
  return survey_host(host_of(node), false, stop);
}

void release_ssh_node(const KnownNode& node, const std::string& desktop,
                      const std::stop_token& stop) {
  const Host host = host_of(node);
  auto stream = attach_if_deployed(host, stop);
  if (!stream) return;
  const auto machine =
      make_machine({host.node, desktop, host.address, {}, {}}, [&](const std::stop_token&) {
        if (!stream) throw Error("Node `{}`: the link broke.", host.node);
        return std::move(stream);
      });
  machine->wait_for_contact(stop);
  machine->close(true);
}

}  // namespace gantry::remote
