#include "remote/mpi/library/matching.h"

#include <algorithm>
#include <climits>
#include <list>

namespace gantry::mpi {
namespace {

struct Unexpected {
  Envelope envelope;
  Packed payload;
};
using Queued = std::list<Unexpected>::iterator;

struct Queues {
  std::list<std::shared_ptr<Receive>> posted;
  std::list<Unexpected> unexpected;
  /// So that a root that gathers from thousands does not search them all for each.
  std::unordered_map<int, std::list<Queued>> by_source;
  std::unordered_map<int, std::uint64_t> sent;
  /// By rank, in rank 0. Farewells stay out of `unexpected`, which a wildcard has to search.
  std::vector<bool> has_left = std::vector<bool>(world_rank() == 0 ? world_size() : 0);
};

int receipt_tag(const Envelope& envelope) { return static_cast<int>(envelope.sequence % INT_MAX); }

/// The message's place in its source's list.
std::optional<std::list<Queued>::iterator> find_queued(const Wanted& wanted) {
  Queues& queues = the<Queues>();
  int source = wanted.from;
  if (source == kAny) {
    const auto first = std::ranges::find_if(
        queues.unexpected, [&](const Unexpected& one) { return wanted.matches(one.envelope); });
    if (first == queues.unexpected.end()) return {};
    source = first->envelope.from;
  }
  auto& places = queues.by_source[source];
  const auto found =
      std::ranges::find_if(places, [&](Queued place) { return wanted.matches(place->envelope); });
  return found == places.end() ? std::nullopt : std::optional(found);
}

void acknowledge(const Envelope& envelope) {
  if (envelope.purpose != Purpose::synchronous) return;
  send({.to = envelope.from, .tag = receipt_tag(envelope), .purpose = Purpose::receipt}, {});
}

Packed hear_payload(const Envelope& envelope) {
  Packed payload(envelope.bytes);
  hear(payload.data(), payload.size());
  return payload;
}

/// Reads the payload into its receive, and says whether there was one.
bool take_message(const Envelope& envelope) {
  Queues& queues = the<Queues>();
  if (envelope.purpose == Purpose::farewell) {
    queues.has_left[envelope.from] = true;
    return false;
  }
  const auto found = std::ranges::find_if(
      queues.posted, [&](const auto& receive) { return receive->wanted.matches(envelope); });
  if (found == queues.posted.end()) {
    queues.unexpected.push_back({envelope, hear_payload(envelope)});
    queues.by_source[envelope.from].push_back(std::prev(queues.unexpected.end()));
    return false;
  }
  Receive& receive = **found;
  if (receive.buffer.dense() && envelope.bytes <= receive.buffer.bytes()) {
    hear(receive.buffer.dense(), envelope.bytes);
  } else {
    receive.buffer.unpack(hear_payload(envelope));
  }
  receive.matched = envelope;
  queues.posted.erase(found);
  return true;
}

}  // namespace

std::shared_ptr<Receive> send(Envelope envelope, const Buffer& buffer) {
  const std::byte* direct = buffer.has_padding() ? nullptr : buffer.dense();
  const Packed packed = direct ? Packed() : buffer.packed();
  envelope.from = world_rank();
  envelope.sequence = the<Queues>().sent[envelope.to]++;
  envelope.bytes = buffer.bytes();
  tell(Frame::Kind::send, 0, std::as_bytes(std::span(&envelope, 1)),
       {direct ? direct : packed.data(), envelope.bytes});
  if (envelope.purpose != Purpose::synchronous) return nullptr;
  return post({.from = envelope.to, .tag = receipt_tag(envelope), .purpose = Purpose::receipt}, {});
}

std::shared_ptr<Receive> post(const Wanted& wanted, Buffer buffer) {
  Queues& queues = the<Queues>();
  auto receive = std::make_shared<Receive>(wanted, std::move(buffer));
  const auto found = find_queued(wanted);
  if (!found) return queues.posted.emplace_back(std::move(receive));
  const auto place = **found;
  receive->buffer.unpack(place->payload);
  receive->matched = place->envelope;
  queues.by_source[place->envelope.from].erase(*found);
  queues.unexpected.erase(place);
  acknowledge(*receive->matched);
  return receive;
}

bool withdraw(const std::shared_ptr<Receive>& receive) {
  return the<Queues>().posted.remove(receive) > 0;
}

std::optional<Envelope> find_unexpected(const Wanted& wanted) {
  const auto found = find_queued(wanted);
  return found ? std::optional((**found)->envelope) : std::nullopt;
}

bool take_messages(std::span<const Wanted> wanted, bool waits) {
  tell(waits ? Frame::Kind::take : Frame::Kind::peek, 0, std::as_bytes(wanted));
  const auto count = hear<Answer>();
  // Receipts wait for the end of the answer, since the host does not read while it writes.
  std::vector<Envelope> owed;
  for (Answer i = 0; i < count; ++i) {
    const auto envelope = hear<Envelope>();
    if (take_message(envelope) && envelope.purpose == Purpose::synchronous)
      owed.push_back(envelope);
  }
  std::ranges::for_each(owed, acknowledge);
  return count > 0;
}

void wait_for(const Receive& receive) {
  while (!receive.matched) take_messages({&receive.wanted, 1}, true);
}

void take_leave() {
  if (world_rank() != 0) {
    send({.to = 0, .purpose = Purpose::farewell}, {});
    return;
  }
  Queues& queues = the<Queues>();
  // The buffer of a request that was neither completed nor freed may be gone by now.
  for (const auto& receive : queues.posted) {
    if (receive.use_count() > 1) receive->buffer = {};
  }
  // The last rank first, since it is the likeliest to end last: one wake is then enough.
  for (int rank = world_size() - 1; rank > 0; --rank) {
    const Wanted wanted{.from = rank, .purpose = Purpose::farewell};
    while (!queues.has_left[rank]) take_messages({&wanted, 1}, true);
  }
}

}  // namespace gantry::mpi
