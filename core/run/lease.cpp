#include "core/run/lease.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/run/front_end.h"
#include "core/run/lock.h"

namespace gantry {
namespace {

using Clock = std::chrono::steady_clock;
/// A front end that is killed leaves spans that are too short by at most this.
constexpr Duration kSpanRefresh = std::chrono::seconds(1);

/// So that all that reads a run's workflow can read a lease's.
Document workflow_of(const LeaseOrder& order) {
  std::string text;
  for (const std::string& stage : order.stages) {
    text += fmt::format("[[stage]]\nname = '{0}'\ncommand = ['{0}']\n", stage);
  }
  return {order.name, text};
}

bool is_waiting(const Share& share) { return share.state == Share::State::kWaiting; }

}  // namespace

struct Lease::Parts {
  Home home;
  EngineMeans means;
  const Moment origin = Clock::now();

  std::mutex store_mutex{};
  Store store{home};
  RunId run = 0;
  LeaseRecord record{};
  std::map<std::int64_t, Span> open_spans{};

  std::mutex mutex{};
  std::condition_variable_any changed{};
  LeaseState state{};
  int last_share = -1;
  bool has_news = false, has_changes = false;
  std::string fault{};

  // Only the thread touches these until it has ended.
  Descriptor lock{};
  FrontEnd front_end{home, means.builtins, *means.monitor, means.connect};
  std::jthread thread{};

  std::filesystem::path lock_path() const { return home.lease_locks() / std::to_string(run); }
  Duration at(Moment moment) const {
    return std::max(Duration::zero(), std::chrono::duration_cast<Duration>(moment - origin));
  }

  void tell(std::string_view notice) {
    const std::scoped_lock guard(mutex);
    state.notices.emplace_back(notice);
    has_news = true;
    changed.notify_all();
  }

  std::vector<Share> take_shares() {
    const std::scoped_lock guard(mutex);
    has_changes = false;
    return state.shares;
  }

  void learn(const LeaseState& told) {
    const std::scoped_lock guard(mutex);
    for (Share& share : state.shares) {
      const auto found = std::ranges::find(told.shares, share.id, &Share::id);
      if (found == told.shares.end()) continue;
      has_news |= found->state != share.state || found->why != share.why;
      const int process = share.process;
      (share = *found).process = process;
    }
    state.notices.insert(state.notices.end(), told.notices.begin(), told.notices.end());
    has_news |= !told.notices.empty() || (told.is_cancelled && !state.is_cancelled);
    state.is_cancelled |= told.is_cancelled;
    if (has_news) changed.notify_all();
  }

  void refresh_spans() {
    const std::unique_lock guard(store_mutex, std::try_to_lock);
    if (!guard) return;
    for (auto& [attempt, span] : open_spans) {
      span.end = at(Clock::now());
      try {
        store.update_attempt(span);
      } catch (const Error&) {
        return;  // A full disk is no reason to end the program.
      }
    }
  }

  /// Until the owner goes.
  void follow(Client& client, const FrontEnd::GivesUp& give_up, const std::stop_token& stop) {
    const auto machine = client.open_lease(run, means.machine, take_shares(), give_up);
    if (!machine) return;
    means.machine.gpus = machine->gpus;
    if (!lock) {
      make_private_folders(home.lease_locks());
      lock = lock_file(lock_path(), 0600);
    }
    for (Moment next_refresh; !stop.stop_requested();) {
      const std::vector<Share> shares = take_shares();
      const bool waits = std::ranges::any_of(shares, is_waiting);
      const auto told = client.update_lease(shares, waits ? kRefresh : Duration{}, give_up);
      if (!told) return;
      learn(*told);
      if (Clock::now() >= next_refresh) {
        refresh_spans();
        next_refresh = Clock::now() + kSpanRefresh;
      }
      std::unique_lock guard(mutex);
      if (!waits || told->is_cancelled) {
        changed.wait_for(guard, stop, kRefresh, [&] { return has_changes; });
      }
    }
  }

  void keep(const std::stop_token& stop) try {
    front_end.attend(
        [&](Client& client, const FrontEnd::GivesUp& give_up) {
          follow(client, give_up, stop);
          return false;
        },
        std::bind_front(&Parts::tell, this), [&] { return stop.stop_requested(); });
  } catch (const std::exception& error) {
    const std::scoped_lock guard(mutex);
    fault = cause_of(error);
    changed.notify_all();
  }

  template <class Change>
  void change(Change work) {
    const std::scoped_lock guard(mutex);
    work(state.shares);
    has_changes = true;
    changed.notify_all();
  }
};

Lease::Lease(const Home& home, const LeaseOrder& order, EngineMeans means)
    : parts_(std::make_unique<Parts>(home, std::move(means))) {
  Parts& parts = *parts_;
  parts.record.program = order.program;
  parts.store.transaction([&] {
    parts.run = parts.store.add_run({.workflow = workflow_of(order),
                                     .policy = Policy::kFcfs,
                                     .limits = order.limits,
                                     .nodes = order.nodes});
    parts.store.put_lease(parts.run, parts.record);
  });
  parts.thread = std::jthread(std::bind_front(&Parts::keep, &parts));
}

Lease::~Lease() {
  try {
    end(Outcome::kInterrupted);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): it then shows as stopped.
  }
}

RunId Lease::run() const { return parts_->run; }
const Home& Lease::home() const { return parts_->home; }
Duration Lease::at(Moment moment) const { return parts_->at(moment); }

std::filesystem::path Lease::folder() const {
  std::filesystem::path folder = home().run_folder(run());
  make_private_folders(folder);
  return folder;
}

std::vector<int> Lease::ask(const Wish& wish, int count) {
  std::vector<int> ids;
  parts_->change([&](std::vector<Share>& shares) {
    for (int i = 0; i < count; ++i) {
      ids.push_back(++parts_->last_share);
      shares.push_back({ids.back(), ids.front(), wish});
    }
  });
  return ids;
}

void Lease::give_back(int share) {
  parts_->change([&](std::vector<Share>& shares) {
    std::erase_if(shares, [&](const Share& other) { return other.id == share; });
  });
}

void Lease::note_process(int share, int process) {
  parts_->change([&](std::vector<Share>& shares) {
    const auto found = std::ranges::find(shares, share, &Share::id);
    if (found != shares.end()) found->process = process;
  });
}

LeaseState Lease::wait(Duration patience) {
  Parts& parts = *parts_;
  std::unique_lock guard(parts.mutex);
  parts.changed.wait_for(guard, patience, [&] { return parts.has_news || !parts.fault.empty(); });
  if (!parts.fault.empty()) throw Error("{}", parts.fault);
  parts.has_news = false;
  return {parts.state.shares, std::exchange(parts.state.notices, {}), parts.state.is_cancelled};
}

std::int64_t Lease::begin_span(const Share& share, const std::string& stage) {
  const Duration start = now();
  Span span{.instance = share.id,
            .stage = stage,
            .node = share.machine,
            .gpu = share.gpu ? std::optional(share.gpu_index) : std::nullopt,
            .threads = std::max(1, share.cores()),
            .start = start,
            .end = start,
            .reserved = share.amounts};
  const std::scoped_lock guard(parts_->store_mutex);
  span.attempt = parts_->store.add_attempt(run(), span);
  parts_->open_spans[span.attempt] = span;
  return span.attempt;
}

void Lease::end_span(std::int64_t attempt, Outcome outcome, const Usage& peak) {
  const std::scoped_lock guard(parts_->store_mutex);
  Span span = std::move(parts_->open_spans.extract(attempt).mapped());
  span.end = now();
  span.outcome = outcome;
  span.peak = peak;
  parts_->store.update_attempt(span);
}

void Lease::record(const Timeline& more) {
  const std::scoped_lock guard(parts_->store_mutex);
  parts_->store.add_to_timeline(run(), more);
}

void Lease::remark(const std::string& sentence) {
  const std::scoped_lock guard(parts_->store_mutex);
  parts_->record.remark = sentence;
  parts_->store.put_lease(run(), parts_->record);
}

void Lease::end(Outcome outcome, const std::function<void(std::string_view)>& tell,
                const std::function<bool()>& gives_up) {
  Parts& parts = *parts_;
  if (!parts.thread.joinable()) return;
  std::exception_ptr failure;
  try {
    const std::scoped_lock guard(parts.store_mutex);
    parts.record.outcome = outcome;
    parts.store.put_lease(parts.run, parts.record);
    for (auto& [attempt, span] : std::exchange(parts.open_spans, {})) {
      span.end = now();
      span.outcome = outcome;
      parts.store.update_attempt(span);
    }
  } catch (const Error&) {
    failure = std::current_exception();
  }
  parts.thread = {};
  std::error_code ignored;
  std::filesystem::remove(parts.lock_path(), ignored);
  parts.front_end.hand_over(
      tell ? tell : [](std::string_view) {}, gives_up ? gives_up : [] { return false; });
  if (failure) std::rethrow_exception(failure);
}

}  // namespace gantry
