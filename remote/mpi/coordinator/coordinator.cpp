#include "remote/mpi/coordinator/coordinator.h"

#include <algorithm>
#include <ranges>

#include "core/base/error.h"
#include "core/base/text.h"
#include "remote/stream/meter.h"

namespace gantry::mpi {
namespace {
using namespace std::chrono_literals;

/// A rank that has gone down with so many nodes may well be the cause.
constexpr int kMostLosses = 8;
constexpr int kMostRestartsTold = 10;
/// For a node that takes none of the bytes that wait for it.
constexpr std::chrono::milliseconds kPatience = 30s;
/// The mirror keeps rank 0's standard input as the messages to this rank.
constexpr int kInput = -1;

Duration since_boot(Instant time) {
  return std::chrono::duration_cast<Duration>(time.time_since_epoch());
}

}  // namespace

void tell_lines(std::string_view text, const Tell& tell) {
  for (const auto line : std::views::split(text, '\n')) {
    if (!line.empty()) tell({line.begin(), line.end()});
  }
}

Coordinator::Coordinator(Job job)
    : job_(std::move(job)),
      ranks_(job_.graph.size()),
      journal_(ranks_.size()),
      dispatcher_(std::move(job_.graph)) {
  if (job_.mirror) mirror_.emplace(*job_.mirror, std::ssize(ranks_));
}

int Coordinator::join(Member member) {
  member.begin.settings.ranks = ranks_.size();
  member.begin.settings.is_mirrored = mirror_.has_value();
  const Wire wire(member.inward, member.outward);
  Node& node = nodes_.emplace_back(Node{std::move(member), wire});
  send(node, node.member.begin);
  const int index = dispatcher_.join({node.member.begin.settings.cores, node.member.speed});
  // It is rank 0 that usually reads and writes the user's files.
  if (!node.member.begin.is_carried) dispatcher_.reserve(0, index);
  return index;
}

void Coordinator::grant(int node, int cores) {
  send(nodes_[node], order::Grant{cores});
  dispatcher_.set_cores(node, cores);
}

void Coordinator::serve(Duration time) {
  auto live = nodes_ | std::views::filter([](const Node& node) { return !node.is_lost; });
  const auto has_broken = [](const Node& node) { return !node.wire.is_open(); };
  for (const Duration end = now() + time; !verdict_;) {
    if (has_begun_) {
      hand_out();
      look_for_standstill();
    }
    for (Node& node : live) flush(node);
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(end - now());
    if (verdict_ || left <= 0ms || std::ranges::any_of(live, has_broken)) return;

    std::vector<pollfd> waits;
    for (const Node& node : nodes_) {
      for (const pollfd& wait : node.wire.interests())
        waits.push_back(node.is_lost ? pollfd{-1, 0, 0} : wait);
    }
    const bool takes_input = dispatcher_.host_of(0) != kNowhere && journal_.is_live(0);
    waits.push_back({takes_input ? console_.input() : -1, POLLIN, 0});
    poll(waits.data(), waits.size(), left.count());
    if (waits.back().revents != 0) read_input();
    for (std::size_t index = 0; index < nodes_.size(); ++index) {
      if (waits[2 * index].revents != 0) hear(index);
    }
  }
}

void Coordinator::lose(int node) {
  Node& own = nodes_[node];
  own.is_lost = true;
  own.wire.close();
  const std::string& name = own.member.name;
  int running = 0;
  for (const int rank : dispatcher_.lose(node)) {
    if (!mirror_ || !ranks_[rank].is_mirrored) {
      return conclude(1,
                      fmt::format("Rank {} was lost with {}, and cannot run again: {}.", rank, name,
                                  mirror_ ? "its log had passed the limit. Raise --log-disk"
                                          : "no other node had its log"));
    }
    if (!journal_.is_live(rank)) continue;
    ++running;
    journal_.note_end(rank);
    if (++ranks_[rank].losses == kMostLosses) {
      return conclude(1,
                      fmt::format("Rank {} was on a node that was lost, {} times over. It may be "
                                  "the cause, as by taking all the memory.",
                                  rank, kMostLosses));
    }
  }
  journal_.mark({now(), name + " fails", name, NodeState::kGone});
  if (running > 0)
    job_.tell(fmt::format("{} of {} will run again.", counted(running, "rank"), name));
}

Duration Coordinator::now() const { return remote::since(job_.start); }

Duration Coordinator::time_on(const Node& node, Instant time) const {
  const Instant own = node.member.begin.is_carried ? node.clock.to_own(since_boot(time)) : time;
  return std::max(Duration::zero(), std::chrono::duration_cast<Duration>(own - job_.start));
}

int Coordinator::checked(int rank) const {
  if (rank < 0 || rank >= std::ssize(ranks_)) throw Error("A node has named rank {}.", rank);
  return rank;
}

void Coordinator::conclude(int code, std::string text) {
  if (verdict_) return;
  console_.finish();
  if (first_failure_.code != 0) {
    code = first_failure_.code;
    text = first_failure_.text + (text.empty() ? "" : "\n" + text);
  }
  verdict_ = {code, std::move(text)};
}

// A node always reads, so waiting for it here ends, and bounds the memory of a slow link's queue.
void Coordinator::send(Node& node, const Order& order) {
  if (!node.wire.is_open()) return;
  node.wire.send(order);
  ++node.orders;
  node.last_order = remote::now();
  while (node.wire.is_backed_up()) {
    pollfd wait = node.wire.interests()[1];
    if (poll(&wait, 1, kPatience.count()) == 0) node.wire.close();
    flush(node);
  }
}

void Coordinator::flush(Node& node) {
  const auto count = static_cast<std::int64_t>(node.wire.write());
  if (count > 0 && node.member.count) node.member.count(true, {count});
}

void Coordinator::hear(int index) {
  Node& node = nodes_[index];
  const auto count = static_cast<std::int64_t>(node.wire.read());
  if (count > 0 && node.member.count) node.member.count(false, {count});
  while (const auto bytes = node.wire.receive()) {
    if (!verdict_) take(index, decode_report(*bytes));
  }
}

void Coordinator::take(int index, Report report) {
  Node& node = nodes_[index];
  if (node.last.orders == 0 || (report.orders == node.orders && node.last.orders < node.orders)) {
    const Instant asked = report.orders == node.orders ? node.last_order : node.joined;
    node.clock.note(asked, since_boot(report.time), remote::now());
  }
  for (Event& event : std::exchange(report.events, {}))
    std::visit([&](auto& each) { take(node, each); }, event);
  for (const int rank : report.yielded) dispatcher_.note_yield(checked(rank));
  dispatcher_.note_busy(index, report.census.computing + report.census.ready);
  if (!report.waits) report.waits = std::move(node.last.waits);
  node.last = std::move(report);
  if (dispatcher_.unfinished() == 0) conclude(0, "");
}

void Coordinator::hand_out() {
  auto [handed, recalled] = dispatcher_.decide(now());
  for (std::size_t index = 0; index < nodes_.size(); ++index) {
    Node& node = nodes_[index];
    order::Add add;
    for (const int rank : handed[index]) {
      Task& task =
          add.ranks.emplace_back(Task{rank, -dispatcher_.turn_of(rank), dispatcher_.awaited(rank)});
      if (!mirror_) continue;
      task.history = mirror_->read(
          rank, [&](const Message& message) { send(node, order::Deliver{message, true}); });
    }
    if (!add.ranks.empty()) send(node, std::move(add));
    if (std::ranges::count(handed[index], 0) > 0) give_input(node);
    if (!recalled[index].empty()) send(node, order::Recall{std::move(recalled[index])});
  }
}

void Coordinator::read_input() {
  std::optional<std::string> piece = console_.read();
  if (!piece) return;
  if (!piece->empty() && mirror_ && ranks_[0].is_mirrored) {
    mirror_->add(
        Message{{.to = kInput, .bytes = piece->size()}, std::make_shared<std::string>(*piece)});
    mind_the_mirror(0);
  }
  Node& node = nodes_[dispatcher_.host_of(0)];
  ++node.input_pieces;
  send(node, order::Input{std::move(*piece)});
}

// A node that had rank 0 before has kept what it was given then.
void Coordinator::give_input(Node& node) {
  std::int64_t count = 0;
  if (mirror_) {
    mirror_->read(kInput, [&](const Message& piece) {
      if (++count > node.input_pieces) send(node, order::Input{*piece.payload});
    });
  }
  node.input_pieces = count;
  if (console_.has_input_ended()) send(node, order::Input{});
}

/// Past the limit, the ranks whose logs still grow give theirs up, and can no longer move.
void Coordinator::mind_the_mirror(int rank) {
  if (!mirror_->spool().is_full() || dispatcher_.is_moving(rank) ||
      dispatcher_.host_of(rank) == kNowhere) {
    return;
  }
  mirror_->drop(rank);
  if (rank == 0) mirror_->drop(kInput);
  ranks_[rank].is_mirrored = false;
  dispatcher_.pin(rank);
  if (std::exchange(has_told_of_limit_, true)) return;
  job_.tell(fmt::format(
      "The logs have reached their limit of {} on disk, so the run may not survive the loss of a "
      "node. --log-disk raises it.",
      format_size(mirror_->spool().on_disk())));
}

// No order is on its way when each node has counted all that were sent, and no message is, since a
// report carries all that happened before its census.
void Coordinator::look_for_standstill() {
  std::vector<Node*> live;
  int held_back = 0, unready = 0, polling = 0, testing = 0;
  for (Node& node : nodes_) {
    if (node.is_lost) continue;
    const Census& census = node.last.census;
    if (!node.wire.is_open() || node.last.orders != node.orders) return;
    if (!census.may_be_stuck()) {
      has_asked_for_waits_ = false;
      return;
    }
    live.push_back(&node);
    held_back += census.held_back;
    unready += census.unready;
    polling += census.polling;
    testing += census.testing;
  }
  const auto send_to_all = [&](const Order& order) {
    for (Node* node : live) send(*node, order);
  };
  if (live.empty()) return;
  if (held_back > 0) return send_to_all(order::Widen{});
  if (unready > 0) {
    was_graph_wrong_ = true;
    dispatcher_.ignore_graph();
    return send_to_all(order::IgnoreGraph{});
  }
  if (testing > polling || (polling > 0 && has_told_of_polling_)) {
    has_asked_for_waits_ = false;
    return;
  }
  if (!std::exchange(has_asked_for_waits_, true)) return send_to_all(order::TellWaits{});

  std::vector<Wait> waits;
  for (Node* node : live) {
    if (node->last.waits) std::ranges::copy(*node->last.waits, std::back_inserter(waits));
  }
  has_asked_for_waits_ = false;
  if (polling == 0)
    return conclude(1, "The ranks are in a deadlock: none can go on.\n" + describe_deadlock(waits));
  has_told_of_polling_ = true;
  job_.tell(
      "For some seconds, ranks have only tested for messages that nobody is about to send. "
      "The run goes on, since they may give up by themselves. If not, it is this:");
  tell_lines(describe_deadlock(waits), job_.tell);
}

void Coordinator::take(Node& node, Sent& sent) {
  const Envelope envelope = sent.message.envelope;
  checked(envelope.from);
  const int to = checked(envelope.to);
  journal_.note_sent(envelope, time_on(node, sent.time));
  if (dispatcher_.is_done(to)) return;
  dispatcher_.note_message(to);
  if (mirror_ && ranks_[to].is_mirrored) {
    mirror_->add(sent.message);
    mind_the_mirror(to);
  }
  if (const int host = dispatcher_.host_of(to); host != kNowhere && !sent.is_delivered)
    send(nodes_[host], order::Deliver{std::move(sent.message)});
}

void Coordinator::take(Node& node, const Received& received) {
  checked(received.envelope.from);
  checked(received.envelope.to);
  journal_.note_received(received.envelope, time_on(node, received.time));
}

void Coordinator::take(Node&, const Logged& logged) {
  if (!mirror_ || dispatcher_.is_done(checked(logged.rank)) || !ranks_[logged.rank].is_mirrored)
    return;
  mirror_->add(logged);
  mind_the_mirror(logged.rank);
}

void Coordinator::take(Node&, const Printed& printed) { console_.show(printed); }

void Coordinator::take(Node&, InputTaken) { console_.note_taken(); }

void Coordinator::take(Node&, const Started& started) {
  dispatcher_.pin(checked(started.rank));
  journal_.note_start(started.rank);
}

void Coordinator::take(Node& node, const Initialised& initialised) {
  journal_.note_init(checked(initialised.rank), time_on(node, initialised.time));
}

void Coordinator::take(Node& node, const Ran& ran) {
  const Duration start = time_on(node, ran.start), end = time_on(node, ran.end);
  dispatcher_.note_held(checked(ran.rank), end - start);
  journal_.note_hold(ran.rank, node.member.name, ran.core, start, end, ran.cpu);
}

void Coordinator::take(Node& node, const Restarted& restarted) {
  journal_.note_death(checked(restarted.rank));
  if (++restarts_ > kMostRestartsTold) return;
  job_.tell(
      fmt::format("Rank {}{} {}, and runs again.{}", restarted.rank,
                  mirror_ ? " on " + node.member.name : "", restarted.cause,
                  restarts_ == kMostRestartsTold ? " The timeline has any further reruns." : ""));
}

void Coordinator::take(Node&, const Ended& ended) {
  dispatcher_.note_end(checked(ended.rank));
  journal_.note_end(ended.rank);
  console_.finish(ended.rank);
  if (mirror_) mirror_->drop(ended.rank);
  if (ended.code != 0 && first_failure_.code == 0)
    first_failure_ = {ended.code,
                      fmt::format("Rank {} exited with code {}.", ended.rank, ended.code)};
}

void Coordinator::take(Node&, const Failed& failed) {
  journal_.note_death(checked(failed.rank));
  conclude(failed.code, failed.text);
}

void Coordinator::take(Node& node, const Noted& noted) {
  job_.tell(mirror_ ? node.member.name + ": " + noted.text : noted.text);
}

}  // namespace gantry::mpi
