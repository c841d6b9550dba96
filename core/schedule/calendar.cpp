#include "core/schedule/calendar.h"

#include <algorithm>

#include "core/schedule/fit.h"

namespace gantry {
namespace {

/// Even a task of no length needs its room for a moment.
constexpr Duration kMoment{1};
constexpr std::size_t kUsualBookedChanges = 16;

template <class Page>
auto change_at(Page& page, Duration time) {
  return std::ranges::upper_bound(page, time, {}, &Page::value_type::time) - 1;
}

template <class Page>
std::optional<Duration> first_fit(Page& page, const Amounts& need, Duration from, Duration length) {
  for (auto change = change_at(page, from); change != page.end(); ++change) {
    if (change->time >= from + length) break;
    if (!first_excess(need, change->free)) continue;
    if (change + 1 == page.end()) return {};
    from = change[1].time;
  }
  return from;
}

template <class Page>
void take(Page& page, const Amounts& need, Duration start, Duration end) {
  for (const Duration time : {start, end}) {
    const auto change = change_at(page, time);
    if (change->time != time) page.insert(change + 1, {time, change->free});
  }
  for (auto change = change_at(page, start); change->time < end; ++change) change->free -= need;
}

}  // namespace

Calendar::Page& Calendar::page_of(const Account& account) {
  Page& page = pages_[account.tank];
  if (!page.empty()) return page;

  struct Ending {
    Duration time;
    Amounts amounts;
    bool is_own;
  };
  const std::size_t tasks = view_.floor.running.size();
  std::vector<Ending> endings;
  endings.reserve(tasks / view_.run.sites.size() + 1);
  if (!holders_) {
    holders_.emplace().reserve(2 * tasks);
    for (const auto& entry : view_.floor.running) note_holder(entry);
  }
  for (const auto& [tank, holder] : *holders_) {
    if (tank != account.tank) continue;
    const auto& [task, running] = *holder;
    endings.push_back({view_.now + std::max(kMoment, running.left(view_.now)),
                       part_of(running.grant.amounts, running.gpu_tank == account.tank),
                       task.run == view_.run.id()});
  }
  std::ranges::sort(endings, {}, &Ending::time);
  Amounts shared = view_.floor.ledger[account.tank].free(), own = account.limit;
  own -= account.load;
  page.reserve(endings.size() + kUsualBookedChanges);
  page.push_back({view_.now, view_.floor.ledger.free(account)});
  for (const Ending& ending : endings) {
    shared += ending.amounts;
    if (ending.is_own) own += ending.amounts;
    if (page.back().time < ending.time) page.push_back({ending.time, {}});
    for (const Column c : kColumns) page.back().free[c] = std::min(shared[c], own[c]);
  }
  return page;
}

std::optional<Duration> Calendar::earliest(const Grant& grant, Duration from, Duration length) {
  length = std::max(length, kMoment);
  const Site& site = view_.run.sites[grant.node];
  for (;;) {
    const auto start = first_fit(page_of(site.node), part_of(grant.amounts, false), from, length);
    if (!start || !grant.gpu) return start;
    const auto both =
        first_fit(page_of(site.gpus[*grant.gpu]), part_of(grant.amounts, true), *start, length);
    if (!both || both == start) return both;
    from = *both;
  }
}

void Calendar::note_holder(const Holder& holder) {
  for (const int tank : {holder.second.tank, holder.second.gpu_tank}) {
    if (tank >= 0) holders_->emplace_back(tank, &holder);
  }
}

void Calendar::note_start(const TaskKey& task) {
  if (!holders_) return;
  const Holder& holder = *view_.floor.running.find(task);
  const Running& running = holder.second;
  note_holder(holder);
  for (const int tank : {running.tank, running.gpu_tank}) {
    const auto page = pages_.find(tank);
    if (page == pages_.end()) continue;
    take(page->second, part_of(running.grant.amounts, tank == running.gpu_tank), view_.now,
         view_.now + std::max(running.expected, kMoment));
  }
}

void Calendar::book(const Grant& grant, Duration start, Duration length) {
  const Duration end = start + std::max(length, kMoment);
  const Site& site = view_.run.sites[grant.node];
  take(page_of(site.node), part_of(grant.amounts, false), start, end);
  if (grant.gpu) take(page_of(site.gpus[*grant.gpu]), part_of(grant.amounts, true), start, end);
}

}  // namespace gantry
