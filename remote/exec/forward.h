// Runs a program here, with its CUDA calls served by the GPUs of its shares.
#pragma once

#include <filesystem>

#include "core/model/timeline.h"
#include "remote/exec/binary.h"
#include "remote/exec/reins.h"

namespace gantry::remote {

/// In a run's folder.
inline constexpr const char* kRecordFile = "cuda-record";

struct Forwarding {
  Verdict verdict;
  bool uses_tcp = false;         ///< In place of shared memory here, and of the stream to a node.
  std::filesystem::path record;  ///< The client writes it.
  std::filesystem::path cache;   ///< Of modules, for servers on this machine.
  /// Told before the program starts how each share is reached: "shared memory".
  std::function<void(const std::vector<std::string>& routes)> connected;
  Environment variables{};  ///< For the program, over those of this process.
};

/// The folder of the replacement libraries.
std::filesystem::path replacement_folder();

/// A program that exits with 0 although a server failed gives the code 1.
Exit run_forwarded(const Errand& errand, const Forwarding& forwarding);

/// The counts and transfers of a record. `at` gives the run's time.
Timeline timeline_of_record(const std::filesystem::path& record, const std::vector<Share>& shares,
                            const std::function<Duration(Moment)>& at);

}  // namespace gantry::remote
