// The bookkeeping of one lease in an engine. Each share is a scan of one task, which is placed by
// hand, since a group needs its GPUs all at once and a share may take what is free.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <vector>

#include "core/run/active_run.h"
#include "core/run/share.h"

namespace gantry {

class LeasedRun {
 public:
  using Namer = std::function<std::string(const TaskKey&)>;

  LeasedRun(Commons& commons, const Fleet& fleet, RunId id, const Node& machine);
  LeasedRun(const LeasedRun&) = delete;
  LeasedRun& operator=(const LeasedRun&) = delete;
  /// Leaves the scheduler.
  ~LeasedRun();

  /// Takes up the shares that are new, and frees those that are missing. One that an earlier engine
  /// granted is booked where it is.
  void update(const std::vector<Share>& shares);
  /// Grants what fits. `earlier` has the wishes of older leases that wait, which none that competes
  /// with them passes, and gains this one's.
  void grant(std::vector<std::pair<const LeasedRun*, Wish>>& earlier, const Namer& name);
  /// Takes in the machines that have come or gone.
  void follow_nodes();
  /// `gpus` have the most memory that was ever seen free.
  void see_gpus(const std::vector<Gpu>& gpus);
  void hear(const Fleet::News& news);
  /// False when it was already.
  bool cancel() { return !std::exchange(is_cancelled_, true); }

  /// Whether the front end, which last sent `known`, has something to learn.
  bool has_news(const std::vector<Share>& known) const;
  LeaseState take_state();
  std::vector<Share> shares() const;
  Appetite appetite_for(const std::string& node) const;
  Progress progress() const;
  /// Whether it has a machine that ends with this engine.
  bool needs_this_engine() const;
  const std::string& program() const { return program_; }
  const Reach& reach() const { return reach_; }
  const Node& node() const { return reach_.nodes().front(); }

 private:
  struct Entry {
    Share share;
    bool is_booked = false;  ///< It is running, for the scheduler.
    Duration since{};
    std::shared_ptr<Machine> machine{};
    std::shared_ptr<void> keeping{};
  };

  struct Obstacle {
    std::string words;
    bool will_pass = false;  ///< When Gantry's own tasks end, so it is worth keeping others back.
  };

  TaskKey key(const Entry& entry) const { return {entry.share.id, id_, 0}; }
  RunOrder order() const;
  bool may_use(const Wish& wish, const std::string& machine) const;
  bool competes(const Wish& wish, const LeasedRun& other, const Wish& others) const;
  std::optional<std::string> refusal(const Wish& wish, int count) const;
  /// The best first.
  std::vector<Grant> places(const Entry& entry) const;
  /// Empty unless all of the group has room, on `node` if that is given.
  std::vector<Grant> places(const std::vector<Entry*>& group, std::optional<int> node);
  bool try_granting(const std::vector<Entry*>& group);
  Obstacle obstacle(const Entry& entry, int count, const Namer& name) const;
  void book(Entry& entry, const Grant& grant);
  void unbook(Entry& entry);
  void follow(Entry& entry);

  Commons& commons_;
  const Fleet& fleet_;
  RunId id_;
  RunSettings settings_;
  std::string program_;
  Reach reach_;
  std::map<int, Entry> entries_;
  std::vector<std::string> notices_;
  bool is_cancelled_ = false;
};

}  // namespace gantry
