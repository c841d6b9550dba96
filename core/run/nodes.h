// The nodes that the user has added, as they were last seen. They are kept in the state folder.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/units.h"
#include "core/model/resources.h"
#include "core/run/database.h"
#include "core/run/home.h"

namespace gantry {

/// To be said wherever a node is enabled.
inline constexpr std::string_view kWhatNodesSee =
    "Built-in workflows send a scan's voxels and geometry, with no names or tags. The voxels show "
    "the face. Your own workflows send their input files as they are.";

struct KnownNode {
  /// Its name, and what one machine of it offers: for Slurm, one allocation. `network` is the
  /// bandwidth of the link to it.
  Node node{};
  std::string address{};    ///< ssh://... or slurm://..., with its options.
  bool is_enabled = false;  ///< For the window's queue, and a `gantry exec` that names no node.
  std::string version{};    ///< Of its agent.
  Duration latency{};       ///< There and back.
  std::optional<Duration> time_limit{};  ///< Of an allocation.
  std::vector<Gpu> spare_gpus{};         ///< As in `MachineState`.
};

/// For one thread at a time.
class NodeList {
 public:
  explicit NodeList(const Home& home);

  /// By name.
  std::vector<KnownNode> all();
  /// Throws `Error` for an unknown name.
  KnownNode find(const std::string& name);
  /// Adds it, or replaces the one of its name.
  void put(const KnownNode& node);
  void remove(const std::string& name);
  /// What nodes know this state folder by: random, and the same each time.
  std::string desktop();

 private:
  Database database_;
};

/// Throws `Error` unless it is 1 to 32 letters, digits, dots, dashes or underscores, starts with a
/// letter or a digit, and is not `local`.
void check_node_name(const std::string& name);

}  // namespace gantry
