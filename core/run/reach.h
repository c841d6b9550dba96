// The machines that one run may use, as its scheduler numbers them. The first is this one.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/run/fleet.h"
#include "core/run/progress.h"
#include "core/run/recipe.h"

namespace gantry {

class Reach {
 public:
  /// `home` is this machine, within the run's limits.
  Reach(const Fleet& fleet, Node home, const RunSettings& settings);

  /// A node that is no longer used is still known, since it may have tasks and files.
  void use(const std::string& node, bool is_used);
  bool knows(const std::string& node) const { return uses_.contains(node); }
  bool uses(const std::string& node) const { return knows(node) && uses_.at(node); }
  std::vector<std::string> used() const;
  bool is_only_home() const { return uses_.size() == 1; }
  /// For when more of this machine's GPUs has become free.
  void set_home(Node home);
  /// Takes in what has changed in the fleet or by `use`. False if nothing has. `origin` is when
  /// the scheduler's clock began.
  bool update(Moment origin);

  const std::vector<Node>& nodes() const { return nodes_; }
  const std::shared_ptr<Machine>& machine(int node) const { return machines_[node]; }
  const std::vector<Terms>& terms() const { return terms_; }
  /// Why the nodes that were given up were.
  const std::string& losses() const { return losses_; }
  /// With the most of each column that any machine has or may have, and all their GPUs.
  const Node& largest() const { return largest_; }
  /// Whether a machine other than this one is up, and takes the run's tasks.
  bool has_other_than(const Machine* machine) const;
  RunOrder order(const Recipe& recipe) const;
  /// As `Recipe::refusal`, for the first stage that no machine, present or to come, can run.
  std::optional<std::string> refusal(const Recipe& recipe, const Work& work,
                                     const std::vector<bool>& stages, std::int64_t voxels) const;
  std::vector<MachineStatus> status() const;

 private:
  struct Prospect {
    Node node;
    std::optional<Duration> time_limit{};
  };

  void place(Node node, std::shared_ptr<Machine> machine, const Terms& terms);

  const Fleet& fleet_;
  bool hides_gpus_, takes_spare_gpus_;
  std::map<std::string, bool> uses_;
  std::int64_t edition_ = -1;
  std::vector<Node> nodes_;
  std::vector<std::shared_ptr<Machine>> machines_{nullptr};
  std::vector<Terms> terms_{{}};
  std::map<std::string, int> numbers_;
  std::vector<Prospect> prospects_;
  std::string losses_;
  Node largest_;
};

}  // namespace gantry
