#include "views/network/trace_view.h"

#include <QComboBox>
#include <QFileDialog>
#include <QKeyEvent>
#include <QLabel>
#include <QPushButton>
#include <QSpinBox>
#include <QTabWidget>

#include "core/network/synthetic.h"
#include "views/common/widgets.h"
#include "views/network/bar_figure.h"
#include "views/network/player.h"

namespace gantry::views {
namespace {

const network::Synthetic kExample{.pattern = "stencil",
                                  .ranks = 16,
                                  .rounds = 40,
                                  .bytes = 1 << 18,
                                  .computing = 4e-4,
                                  .jitter = 0.1};

network::Analysis analysis_of(const TraceSource& source, const network::Options& options) {
  if (const auto* file = std::get_if<std::filesystem::path>(&source))
    return network::analyse(*file, options);
  if (const auto* run = std::get_if<std::shared_ptr<const Timeline>>(&source))
    return network::analyse(**run, options);
  return network::analyse(network::synthetic_trace(kExample), options);
}

void step(QComboBox& choice) {
  choice.setCurrentIndex((choice.currentIndex() + 1) % std::max(choice.count(), 1));
}

}  // namespace

TraceView::TraceView() { lay_out(); }

void TraceView::open(TraceSource source, const QString& name) {
  source_ = std::move(source);
  name_ = name;
  title_->setText(name);
  // Sizes that suited the last trace may not hold this one.
  topology_->setCurrentText(topology_->currentText().section(':', 0, 0));
  welcome_->hide();
  results_->hide();
  export_->setEnabled(false);
  body_->show();
  setFocusProxy(nullptr);
  setFocus();
  analyse();
}

void TraceView::choose_file() {
  const QString file = QFileDialog::getOpenFileName(this, "Open a trace", {},
                                                    "Traces (*.vef *.otf2 *.json);;All files (*)");
  if (!file.isEmpty()) open(to_path(file), to_qt(to_path(file).filename()));
}

void TraceView::choose_profile() {
  if (profile_->currentData().isValid()) return analyse();
  const QString file = QFileDialog::getOpenFileName(this, "Open a power profile", {},
                                                    "Profiles (*.toml);;All files (*)");
  if (!file.isEmpty() && profile_->findData(file) < 0) {
    profile_->insertItem(profile_->count() - 1, to_qt(to_path(file).filename()), file);
  }
  profile_->setCurrentIndex(profile_->findData(file.isEmpty() ? profile_->property("used") : file));
  if (!file.isEmpty()) analyse();
}

network::Options TraceView::options() const {
  return {.topology = topology_->currentText().trimmed().toStdString(),
          .mapping = static_cast<network::Mapping>(mapping_->currentIndex()),
          .ranks_per_node = ranks_per_node_->value(),
          .profile = profile_->currentData().toString().toStdString(),
          .slowdown_limit = limit_->currentData().toDouble()};
}

void TraceView::analyse() {
  profile_->setProperty("used", profile_->currentData());
  player_->set_playing(false);
  problem_.clear();
  notice().tell("");
  set_role(advice_, "muted");
  advice_->setText("Reading and replaying the trace…");
  study(options(), false);
}

void TraceView::study(network::Options options, bool is_last) {
  if (is_last) options.policies = network::all_power_policies();
  analysing_.start(
      [source = source_, options](const GiveUp& give_up) mutable {
        options.is_cancelled = give_up;
        auto analysis = std::make_shared<const network::Analysis>(analysis_of(source, options));
        return Study{analysis, to_csv(*analysis), summary_of(*analysis)};
      },
      [this, options, is_last](Study done) {
        focus_.slowdown_limit = options.slowdown_limit;
        take(std::move(done), is_last);
        if (!is_last) study(options, true);
      },
      [this](const QString& cause) { fail(cause); });
}

void TraceView::fail(const QString& cause) {
  set_role(advice_, "bad");
  advice_->setText(problem_ = cause);
  caveats_->hide();
  results_->hide();
  export_->setEnabled(false);
  focus_.analysis = nullptr;
}

void TraceView::take(Study study, bool is_last) {
  discard(std::exchange(focus_.analysis, std::move(study.analysis)));
  sheets_ = std::move(study.sheets);
  const network::Analysis& analysis = *focus_.analysis;
  // The file may have changed between the two readings.
  if (!is_last || focus_.link >= std::ssize(analysis.topology.links))
    focus_.time = focus_.link = std::nullopt;
  set_role(advice_, is_last ? "" : "muted");
  advice_->setText(is_last ? to_qt(analysis.recommendation)
                           : "Replaying it under each power policy…");
  QStringList caveats;
  for (const std::string& lack : analysis.lacks) caveats << to_qt(lack);
  if (!caveats.isEmpty()) caveats.prepend("The trace is incomplete.");
  caveats_->setText(caveats.join(' '));
  caveats_->setVisible(!caveats.isEmpty());
  summary_->setText(to_qt(study.summary).simplified());
  ranks_->set_chart(chart_of_ranks(analysis.character));
  sizes_->set_chart(chart_of_sizes(analysis.character));
  traffic_->set_chart(chart_of_traffic(analysis.character));
  {
    const QSignalBlocker quiet(policy_);
    policy_->clear();
    for (const network::PolicyResult& result : analysis.policies)
      policy_->addItem(to_qt(name_of(result.policy)));
  }
  select_policy(is_last ? analysis.recommended : 0);
  results_->show();
  export_->setEnabled(is_last);
  // So that the page is whole as soon as it is settled.
  QCoreApplication::sendPostedEvents(nullptr, QEvent::LayoutRequest);
}

void TraceView::select_policy(int policy) {
  if (!focus_.analysis) return;
  focus_.policy = policy;
  focus_.colouring = static_cast<Colouring>(colouring_->currentIndex());
  const QSignalBlocker quiet(policy_);
  policy_->setCurrentIndex(policy);
  player_->figure().set_chart(chart_of_links(focus_.result(), focus_.colouring));
  select_link(focus_.link);
  policies_->update();
  matrix_->update();
}

void TraceView::select_link(std::optional<int> link) {
  focus_.link = link;
  idling_->set_chart(chart_of_idling(*focus_.analysis, focus_.result(), link));
  show_focus();
}

void TraceView::show_focus() {
  player_->set_time(focus_.time);
  player_->offer_release(focus_.time ? "Whole run" : "");
  map_->update();
}

void TraceView::keyPressEvent(QKeyEvent* event) {
  if (!focus_.analysis || event->modifiers().testAnyFlags(Qt::ControlModifier | Qt::AltModifier))
    return event->ignore();
  const int key = event->key(), links = focus_.result().links.size();
  if (key == Qt::Key_C) return step(*colouring_);
  if (key == Qt::Key_P) return step(*policy_);
  if (key == Qt::Key_T) return tabs_->setCurrentIndex((tabs_->currentIndex() + 1) % tabs_->count());
  if (key == Qt::Key_Down && links > 0) return select_link((focus_.link.value_or(-1) + 1) % links);
  if (key == Qt::Key_Up && links > 0)
    return select_link((focus_.link.value_or(0) + links - 1) % links);
  if (key == Qt::Key_Escape) select_link({});
  event->setAccepted(player_->take_key(key));
}

std::vector<KeyHelp> TraceView::keys() const {
  std::vector<KeyHelp> keys = Player::keys();
  keys.insert(keys.end(), {{"↑ ↓", "Select another link"},
                           {"C", "Colour by load or by sleep"},
                           {"P", "The next policy"},
                           {"T", "The next charts"},
                           {"Ctrl+E", "Export"}});
  return keys;
}

}  // namespace gantry::views
