#include "views/tuning/draft.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "views/common/widgets.h"

namespace gantry::views {

std::vector<Policy> named_policies() {
  std::vector<Policy> policies(static_cast<int>(Policy::kByHand));
  for (int number = 0; Policy& policy : policies) policy = static_cast<Policy>(number++);
  return policies;
}

void Draft::open(tuning::Subject subject, std::optional<Document> table) {
  wanted_ = std::move(subject);
  first_table_ = std::move(table);
  is_opening_ = true;
  load();
}

void Draft::set_scans(int count) {
  wanted_.instances = count;
  load();
}

void Draft::set_platform(std::vector<Node> nodes, std::vector<simulate::Link> links) {
  if (is_opening_) return;
  wanted_.nodes = std::move(nodes);
  wanted_.links = std::move(links);
  load();
}

void Draft::set_policy(Policy policy) {
  if (std::exchange(policy_, policy) != policy) Q_EMIT changed();
}

void Draft::load() {
  jobs_.start(
      [load = load_, subject = wanted_, table = first_table_]() mutable {
        constexpr std::size_t kMostStages = 1000;
        tuning::Case found = load(subject);
        const std::vector<std::string> stages = found.workflow().stage_names();
        if (stages.size() > kMostStages) {
          throw Error("`{}` has more than the {} stages that this page shows. Use `gantry tune`.",
                      found.scenario.name, kMostStages);
        }
        if (table) found.scenario.recipes[0].table = parse_table(*table, stages);
        subject.nodes = found.scenario.nodes;
        subject.links = found.scenario.links;
        tuning::Gauge gauge(found.scenario);
        return std::make_shared<const Loaded>(std::move(subject), std::move(found),
                                              std::move(gauge));
      },
      [this](std::shared_ptr<const Loaded> made) { take(std::move(made)); },
      [this](const QString& cause) {
        is_opening_ = false;
        first_table_.reset();
        if (is_open()) take(loaded_);
        Q_EMIT failed(cause);
      });
  Q_EMIT changed();
}

void Draft::take(std::shared_ptr<const Loaded> made) {
  // A file may have been given other stages since it was opened.
  const bool is_new = std::exchange(is_opening_, false) || !is_open() ||
                      made->found.workflow().stage_names() != workflow().stage_names();
  if (is_new && is_open()) Q_EMIT closing();
  loaded_ = std::move(made);
  wanted_ = subject();
  first_table_.reset();
  if (is_new) {
    history_ = {tuning::sized(found().scenario.recipes[0].table, stage_count())};
    place_ = 0;
    Q_EMIT opened();
  }
  Q_EMIT loaded();
  Q_EMIT changed();
}

void Draft::edit(Table table, bool continues) {
  table = tuning::sized(std::move(table), stage_count());
  if (tuning::are_equal(table, this->table())) return;
  // An undo in the middle of a drag has ended that step.
  if (!continues || can_redo()) ++place_;
  history_.resize(place_);
  history_.push_back(std::move(table));
  Q_EMIT changed();
}

QString Draft::warning() const {
  const std::vector<tuning::Fault> faults = gauge().faults(table());
  if (faults.empty()) return {};
  return to_qt(counted(faults.size(), "unsafe cell") + ": " + faults[0].cause + '.').remove('`');
}

void Draft::undo() {
  if (!can_undo()) return;
  --place_;
  Q_EMIT changed();
}

void Draft::redo() {
  if (!can_redo()) return;
  ++place_;
  Q_EMIT changed();
}

}  // namespace gantry::views
