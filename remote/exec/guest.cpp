#include "remote/exec/guest.h"

#include <algorithm>

#include "remote/build.h"
#include "remote/exec/network.h"
#include "remote/exec/packets.h"

namespace gantry::remote {

void show_only_gpus_of(const std::vector<Share>& shares, Environment& environment) {
  std::string gpus;
  for (const Share& share : shares) {
    if (share.gpu) gpus += (gpus.empty() ? "" : ",") + share.gpu->uuid;
  }
  if (!gpus.empty()) environment["CUDA_VISIBLE_DEVICES"] = gpus;
}

StartedGuest start_guest(std::unique_ptr<Stream> stream, const Share& share, const Guest& guest,
                         const std::stop_token& stop) {
  std::vector<Share> shares = guest.more_shares;
  shares.insert(shares.begin(), share);
  wire::Start start;
  for (const Share& one : shares) {
    wire::Task& claim = *start.mutable_hold()->add_claims();
    for (const std::int64_t amount : one.amounts.values) claim.add_amounts(amount);
    if (one.gpu) claim.set_gpu(one.gpu->uuid);
  }
  Environment environment = guest.environment;
  show_only_gpus_of(shares, environment);

  wire::Started started;
  std::string address;
  try {
    const std::stop_callback on_stop(stop, [&] { stream->shut_down(); });
    Packets packets(*stream);
    const auto route = packets.receive().as<wire::Route>(Packet::Kind::kRoute);
    if (is_own_address(route.client())) address = route.server();
    if (guest.needs_address && address.empty()) {
      throw Error("SSH does not go straight there, so TCP cannot. Leave out `--link tcp`.");
    }
    write(guest.arguments, environment, start);
    packets.send(Packet::Kind::kStart, start.SerializeAsString());
    Packet::Kind kind = packets.receive().kind;
    for (; kind == Packet::Kind::kWaiting; kind = packets.receive().kind) guest.while_waiting();
    if (kind != Packet::Kind::kAdmitted) throw Nonsense("form");
    send_files(packets, guest.files);
    started = packets.receive().as<wire::Started>(Packet::Kind::kStarted);
  } catch (const StreamEnded&) {
    throw Error("Node `{}`: starting the program failed ({}).", share.machine,
                stop.stop_requested() ? "it was stopped" : stream->finish().last_words());
  } catch (const Error& error) {
    throw Error("Node `{}`: starting the program failed. {}", share.machine, error.what());
  }
  return {std::move(stream), started.process(), started.folder(), address};
}

std::map<std::string, std::filesystem::path> libraries_of(const std::filesystem::path& program) {
  auto libraries = loaded_libraries(program);
  std::erase_if(libraries, [](const auto& library) {
    return library.first.starts_with("libcuda.so") || library.first.starts_with("libnvidia-");
  });
  return libraries;
}

}  // namespace gantry::remote
