// A guest: a program that a lease's front end starts on a machine, with a stream to it.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include "core/run/process.h"
#include "core/run/share.h"
#include "remote/stream/stream.h"

namespace gantry::remote {

/// Each file's path here, by its relative name there.
using GuestFiles = std::map<std::filesystem::path, std::filesystem::path>;

/// It runs in a new private folder, which is removed when it ends. Its standard input and output
/// are the stream, and `Stream::finish` has the end of its standard error. It should end when its
/// input does, and is killed soon after.
struct Guest {
  /// A first word that starts with `gantry-` is that program of this build. In all words and
  /// values, `{folder}` is its folder, `{build}` the one with this build's bin/ and lib/, and
  /// `{address}` as in `StartedGuest`.
  std::vector<std::string> arguments;
  Environment environment{};  ///< Laid over that of a login there.
  /// Put in its folder, with their modes and times. A folder is made empty.
  GuestFiles files{};
  std::vector<Share> more_shares{};  ///< That it uses, on the same machine.
  bool needs_address = false;        ///< It is not started without a `StartedGuest::address`.
  /// Called each second while other desktops hold its share. It may throw `Error`, to give up.
  std::function<void()> while_waiting = [] {};
};

struct StartedGuest {
  std::unique_ptr<Stream> stream;
  int process = 0;  ///< On its machine, the ancestor of all its processes.
  std::filesystem::path folder{};
  /// Its machine's IP address, if SSH went straight there, with no jump host or translation.
  std::string address{};
};

/// Sets CUDA_VISIBLE_DEVICES, if any of the shares has a GPU.
void show_only_gpus_of(const std::vector<Share>& shares, Environment& environment);

/// `stream` is the input and output of `gantry-agent host`. Waits until other desktops leave room
/// for the share. Throws `Error` with the machine and the cause, also at `stop`.
StartedGuest start_guest(std::unique_ptr<Stream> stream, const Share& share, const Guest& guest,
                         const std::stop_token& stop);

/// The shared libraries that `program` loads here, by the names that it asks for, less those that
/// must be a machine's own: glibc's and the GPU driver's. A path is empty for one that is missing.
std::map<std::string, std::filesystem::path> libraries_of(const std::filesystem::path& program);

}  // namespace gantry::remote
