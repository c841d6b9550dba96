// The dynamic half of scheduling ranks: which node has each rank in its queue. It touches no clock,
// stream or process.
//
// Only ranks without a process move, since one that has computed would have to begin again. Two
// things move them. The next seconds are placed anew as speeds are measured, which keeps the queues
// in proportion. And a node that runs low takes ready ranks from the one that would end last, which
// makes up for all that the plan got wrong.
//
// This is no second `Scheduler`: it admits nothing, and starts nothing. The engine's scheduler
// grants the run its cores, core's planner gives the order, and each node hands its own cores out.
// Ranks are not that scheduler's tasks because one gives its core up at every receive that waits.
// To ask the engine each time would leave the core idle for a round trip. So ranks are queued on
// nodes ahead of time, where their messages can reach them, and a policy only ever places a task
// that starts now.
#pragma once

#include <set>
#include <vector>

#include "remote/mpi/plan/plan.h"

namespace gantry::mpi {

class Dispatcher {
 public:
  struct Decision {
    /// For each node, the ranks that it gets, and those that it is asked to give back.
    std::vector<std::vector<int>> handed, recalled;
  };

  explicit Dispatcher(Graph graph);

  /// Gives the node's number. They count from 0, and are not used again.
  int join(Offer offer);
  void set_cores(int node, int cores);
  /// Gives the unfinished ranks that it had, which will be handed out again.
  std::vector<int> lose(int node);
  /// From now on no rank waits for messages before it starts.
  void ignore_graph();

  void note_message(int to);
  /// The rank has a process, or for another reason must stay where it is.
  void pin(int rank);
  /// Has the rank run on `node`, unless it has been handed out already.
  void reserve(int rank, int node);
  void note_held(int rank, Duration time);
  void note_end(int rank);
  /// How many of its ranks have a process and want a core.
  void note_busy(int node, int ranks) { nodes_[node].busy = ranks; }
  /// The answer to a recall.
  void note_yield(int rank);

  /// Call it after any change. `now` never goes back.
  Decision decide(Duration now);

  /// The node whose queue has the rank, or `kNowhere`.
  int host_of(int rank) const { return ranks_[rank].host; }
  bool is_done(int rank) const { return ranks_[rank].state == State::kDone; }
  bool is_moving(int rank) const {
    const Rank& own = ranks_[rank];
    return own.state == State::kMovable && (own.is_recalled || own.host != own.home);
  }
  /// Its place in the plan.
  int turn_of(int rank) const { return ranks_[rank].turn; }
  /// How many messages it needs before it starts.
  int awaited(int rank) const { return follows_graph_ ? graph_[rank].after.size() : 0; }
  int unfinished() const { return unfinished_; }

 private:
  using State = Standing::State;

  struct Rank {
    State state = State::kMovable;
    int host = kNowhere, home = kNowhere;  ///< Where it is, and where it is to be.
    int turn = 0;
    bool is_recalled = false;
    std::int64_t messages = 0;
    Duration held{};
  };
  struct Node {
    Offer offer;
    double planned_speed = 0;
    /// Of its latest ranks, in seconds: their estimates, and how long they held a core.
    double estimated = 0, held = 0;
    int busy = 0;
    bool has_started = false;  ///< Any rank.
    std::set<int> ready{};     ///< The turns of the movable ranks that have their messages.
    Duration backlog{};        ///< Their estimates.
  };

  /// Runs `change` with the rank out of its node's ready ranks.
  template <class Change>
  void rewrite(int rank, Change change);
  std::vector<Offer> measured_offers() const;
  void replan(const std::vector<Offer>& offers);
  void steal_for(int thief, const std::vector<Offer>& offers);
  void send_to(int rank, int node);

  Graph graph_;
  std::vector<int> order_;
  std::vector<Rank> ranks_;
  std::vector<Node> nodes_;
  std::vector<int> unsettled_;  ///< Ranks that may have to be handed out or recalled.
  int unfinished_;
  bool follows_graph_ = true, must_replan_ = true;
  Duration planned_{};
};

}  // namespace gantry::mpi
