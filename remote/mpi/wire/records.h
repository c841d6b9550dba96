// What the coordinator of an MPI run and a node tell each other. Both are of one build.
#pragma once

#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "core/base/resources.h"
#include "remote/mpi/host/host.h"

namespace gantry::mpi {

namespace order {

/// The first order. The environment is laid over the node's own, and the node fills in its paths.
struct Begin {
  Settings settings;
  bool is_carried = false;  ///< The program and its libraries are in the node's folder.
};
/// How many of the cores in `Begin` the engine has granted by now. At first it is all of them.
struct Grant {
  int cores = 1;
};
struct Add {
  std::vector<Task> ranks;
};
struct Deliver {
  Message message;
  bool is_ahead = false;  ///< The `Add` of its rank follows.
};
/// Asks for those of the ranks that have no process yet.
struct Recall {
  std::vector<int> ranks;
};
struct Input {
  std::string text;  ///< Empty at the end.
};
/// Nothing can go on anywhere, so more ranks must get a process.
struct Widen {};
struct IgnoreGraph {};
struct TellWaits {};

}  // namespace order

using Order = std::variant<order::Begin, order::Grant, order::Add, order::Deliver, order::Recall,
                           order::Input, order::Widen, order::IgnoreGraph, order::TellWaits>;

/// It arrives whole or not at all, so what the coordinator knows of a lost node is consistent.
struct Report {
  std::uint64_t orders = 0;  ///< How many were carried out before the census.
  Instant time{};
  Census census{};  ///< From before the events were taken.
  std::vector<Event> events{};
  std::vector<int> yielded{};
  std::optional<std::vector<Wait>> waits{};
};

/// Where a carried program and its libraries are, in a node's folder.
inline constexpr std::string_view kProgramFolder = "program", kLibraryFolder = "libraries";

/// Holds this build's replacement of Open MPI.
inline std::filesystem::path library_folder() {
  return program_folder().parent_path() / "lib/gantry/mpi";
}

/// Each adds to `bytes`.
void encode(const Order& order, std::string& bytes);
void encode(const Report& report, std::string& bytes);

/// Each throws `Error` for bytes that `encode` did not write.
Order decode_order(std::string_view bytes);
Report decode_report(std::string_view bytes);

}  // namespace gantry::mpi
