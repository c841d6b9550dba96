// One MPI run across its nodes: it hands ranks out, passes messages on, and tells a deadlock from
// a run that only needs more processes.
//
// With other nodes than this machine, every message and history is also kept here until its rank
// ends. So a lost node costs only its unfinished ranks. Logs at the senders would spare that
// traffic, but a lost node would then take finished ranks' results with it, and all that led to
// them would have to run again.
#pragma once

#include <deque>
#include <functional>
#include <optional>

#include "remote/client/far_clock.h"
#include "remote/mpi/coordinator/console.h"
#include "remote/mpi/coordinator/journal.h"
#include "remote/mpi/plan/dispatcher.h"
#include "remote/mpi/wire/wire.h"

namespace gantry::mpi {

/// Takes one line for the user.
using Tell = std::function<void(std::string_view)>;
void tell_lines(std::string_view text, const Tell& tell);

struct Job {
  Graph graph;
  std::optional<LogLimits> mirror;  ///< Empty if this machine is the only node.
  Instant start;                    ///< Of the run's clock.
  Tell tell;
};

/// A machine on which `gantry-ranks` has started.
struct Member {
  std::string name;
  order::Begin begin;
  double speed = 1;  ///< As the user expects it.
  int inward = -1, outward = -1;
  /// Told of the bytes that go out and come in.
  std::function<void(bool is_outward, Bytes)> count{};
};

struct Verdict {
  int code = 0;
  std::string text{};  ///< Lines for the user. Empty if all went well.
};

class Coordinator {
 public:
  explicit Coordinator(Job job);

  /// Gives the node's number. Its descriptors must stay open until it is lost.
  int join(Member member);
  /// Lets it use so many of the cores that it joined with.
  void grant(int node, int cores);
  /// Lets ranks be handed out. Those that start stay put, so the nodes should have joined.
  void begin() { has_begun_ = true; }
  /// Works for so long, or until the run ends or a node's stream does.
  void serve(Duration time);
  bool is_open(int node) const { return nodes_[node].wire.is_open(); }
  /// Its unfinished ranks run again elsewhere.
  void lose(int node);

  const std::optional<Verdict>& verdict() const { return verdict_; }
  /// Whether the graph kept a rank from starting that others waited for.
  bool was_graph_wrong() const { return was_graph_wrong_; }
  Journal& journal() { return journal_; }

 private:
  struct Node {
    Member member;
    Wire wire;
    bool is_lost = false;
    std::uint64_t orders = 0;
    std::int64_t input_pieces = 0;  ///< That it has been given.
    Instant joined = std::chrono::steady_clock::now(), last_order{};
    remote::FarClock clock{};
    Report last{};  ///< Without its events.
  };
  struct Rank {
    int losses = 0;
    bool is_mirrored = true;
  };

  Duration now() const;
  Duration time_on(const Node& node, Instant time) const;
  int checked(int rank) const;
  void conclude(int code, std::string text);

  void send(Node& node, const Order& order);
  void flush(Node& node);
  void hear(int index);
  void take(int index, Report report);
  void hand_out();
  void read_input();
  void give_input(Node& node);
  void mind_the_mirror(int rank);
  void look_for_standstill();

  void take(Node& node, Sent& sent);
  void take(Node& node, const Received& received);
  void take(Node& node, const Logged& logged);
  void take(Node& node, const Printed& printed);
  void take(Node& node, InputTaken);
  void take(Node& node, const Started& started);
  void take(Node& node, const Initialised& initialised);
  void take(Node& node, const Ran& ran);
  void take(Node& node, const Restarted& restarted);
  void take(Node& node, const Ended& ended);
  void take(Node& node, const Failed& failed);
  void take(Node& node, const Noted& noted);

  Job job_;
  std::vector<Rank> ranks_;
  Journal journal_;
  Dispatcher dispatcher_;
  Console console_;
  std::optional<Mirror> mirror_;
  std::deque<Node> nodes_;
  std::optional<Verdict> verdict_;
  Verdict first_failure_;  ///< Of a rank that exited with a code after MPI_Finalize.
  int restarts_ = 0;
  bool has_begun_ = false, was_graph_wrong_ = false, has_asked_for_waits_ = false;
  bool has_told_of_polling_ = false, has_told_of_limit_ = false;
};

}  // namespace gantry::mpi
