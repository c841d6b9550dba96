// The table that is being tuned, with its history and all that a prediction depends on.
#pragma once

#include <QObject>
#include <memory>
#include <vector>

#include "core/tuning/gauge.h"
#include "core/tuning/subject.h"
#include "views/common/jobs.h"

namespace gantry::views {

/// Those that a user can name.
std::vector<Policy> named_policies();

class Draft : public QObject {
  Q_OBJECT

 public:
  explicit Draft(tuning::Loader load) : load_(std::move(load)) {}

  /// With `table`, or else the file's own. What was open stays if this fails.
  void open(tuning::Subject subject, std::optional<Document> table = {});
  void set_scans(int count);
  void set_platform(std::vector<Node> nodes, std::vector<simulate::Link> links);
  /// Takes up new measurements.
  void reload() { load(); }
  void set_policy(Policy policy);

  /// The steps of a drag continue its first, and are undone as one.
  void edit(Table table, bool continues = false);
  void undo();
  void redo();
  bool can_undo() const { return place_ > 0; }
  bool can_redo() const { return place_ + 1 < history_.size(); }

  bool is_loading() const { return jobs_.is_busy(); }
  bool is_open() const { return loaded_ != nullptr; }
  Policy policy() const { return policy_; }
  const tuning::Loader& loader() const { return load_; }
  int stage_count() const { return is_open() ? gauge().stage_count() : 0; }
  // These need an open draft.
  const tuning::Subject& subject() const { return loaded_->subject; }
  const tuning::Case& found() const { return loaded_->found; }
  const Workflow& workflow() const { return found().workflow(); }
  const tuning::Gauge& gauge() const { return loaded_->gauge; }
  const Table& table() const { return history_[place_]; }
  /// "2 unsafe cells: ...", with the cause of the worst. Empty for a safe table.
  QString warning() const;
  /// With the table.
  simulate::Scenario scenario() const { return tuning::with_table(found().scenario, table()); }

 Q_SIGNALS:
  /// Another workflow is about to take this one's place.
  void closing();
  /// It has, and the stages are others.
  void opened();
  /// The scans, the platform or the needs were read anew.
  void loaded();
  /// Whatever was predicted no longer holds.
  void changed();
  void failed(const QString& cause);

 private:
  struct Loaded {
    tuning::Subject subject;
    tuning::Case found;
    tuning::Gauge gauge;
  };

  void load();
  void take(std::shared_ptr<const Loaded> made);

  tuning::Loader load_;
  tuning::Subject wanted_;
  std::optional<Document> first_table_;
  bool is_opening_ = false;
  std::shared_ptr<const Loaded> loaded_;
  std::vector<Table> history_;
  std::size_t place_ = 0;
  Policy policy_ = Policy::kInterWorkflow;
  Jobs jobs_;
};

}  // namespace gantry::views
