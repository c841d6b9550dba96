// Puts the agent on a node, with no root and no installation. The address's folder then holds:
//
//   gantry-build-HASH/     bin/, lib/ and share/ of one build
//   gantry-machine-NAME/   the socket and the data of one machine's daemon, while it runs
//
// Nothing else in that folder is touched.
#pragma once

#include <filesystem>
#include <memory>
#include <stop_token>

#include "remote/ssh/host.h"

namespace gantry::remote {

/// Absolute paths on the host.
struct Deployment {
  std::filesystem::path folder, agent;
};

/// Copies this build unless the host has it. Throws as `Host::open` does, and `Refusal` when the
/// host cannot store or run it.
Deployment deploy(const Host& host, const std::stop_token& stop);

/// A stream to the daemon of the host's account and machine. Deploys and starts it if need be.
/// `verb` is that of `gantry-agent`.
std::unique_ptr<Stream> attach_to(const Host& host, const std::stop_token& stop,
                                  std::string_view verb = "attach");

/// As `attach_to`, but with any build that the host has. Null when it has none.
std::unique_ptr<Stream> attach_if_deployed(const Host& host, const std::stop_token& stop);

/// Removes every build, unless a daemon's folder is still there after some seconds. Says whether
/// it did.
bool undeploy(const Host& host, const std::stop_token& stop);

}  // namespace gantry::remote
