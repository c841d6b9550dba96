#include "views/tuning/forecast.h"

#include <QGridLayout>

#include "core/base/text.h"
#include "core/simulate/report.h"
#include "core/tuning/search.h"
#include "views/common/widgets.h"
#include "views/timeline/timeline_chart.h"

namespace gantry::views {
namespace {

using namespace std::chrono_literals;

/// The old picture is covered unless the new one comes this soon. Sooner would make a drag flicker.
constexpr auto kPatience = 60ms;
constexpr auto kPauseBeforeSearch = 300ms;

QString format_rate(double per_hour) {
  return QString::number(per_hour, 'f', per_hour < 10 ? 2 : per_hour < 100 ? 1 : 0);
}

}  // namespace

Forecast::Forecast(const Draft& draft) : draft_(draft), chart_(new TimelineChart) {
  set_role(this, "card");
  auto* figures = new QGridLayout;
  figures->setContentsMargins(6, 0, 6, 0);
  figures->setHorizontalSpacing(24);
  figures->setVerticalSpacing(0);
  figures->setColumnStretch(kBottleneck, 1);
  figures->setColumnMinimumWidth(kMakespan, 120);
  for (int i = 0; const auto& [name, title] : {std::pair{"makespan", "Makespan"},
                                               {"rate", "Scans per hour"},
                                               {"gap", "Gap for this table"},
                                               {"bottleneck", "Bottleneck"}}) {
    figures_[i] = plain_label("", i == kBottleneck ? "" : "title");
    figures_[i]->setObjectName(name);
    figures->addWidget(plain_label(title, "muted"), 0, i);
    figures->addWidget(figures_[i], 1, i);
    ++i;
  }
  figures_[kBottleneck]->setWordWrap(true);
  figures_[kBottleneck]->setFixedHeight(36);
  figures_[kBottleneck]->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  state_ = named(plain_label("", "muted"), "forecast_state", "");
  warning_ = named(plain_label("", "warning"), "forecast_warning", "");
  veil_ = named(plain_label("", "veil"), "veil", "");
  veil_->setAlignment(Qt::AlignCenter);
  veil_->setWordWrap(true);
  for (QLabel* line : {state_, warning_}) {
    line->setIndent(6);
    line->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  }
  auto* all = new QGridLayout(this);
  all->setContentsMargins(8, 12, 8, 8);
  all->setVerticalSpacing(2);
  all->addLayout(figures, 0, 0);
  all->addWidget(state_, 1, 0);
  all->addWidget(warning_, 2, 0);
  all->addWidget(chart_, 3, 0);
  all->addWidget(veil_, 3, 0);
  all->setRowStretch(3, 1);

  veil_timer_.setSingleShot(true);
  search_timer_.setSingleShot(true);
  connect(&veil_timer_, &QTimer::timeout, this,
          [this] { cover(draft_.is_open() ? "Simulating…" : ""); });
  connect(&search_timer_, &QTimer::timeout, this, [this] { simulate(true); });
  connect(&draft, &Draft::changed, this, &Forecast::go_stale);
  connect(chart_, &TimelineChart::changed, this, [this] {
    if (coming_ && chart_->gantt()->survey->timeline.get() == &coming_->timeline) show_figures();
  });
}

bool Forecast::is_settled() const {
  return !jobs_.is_busy() && chart_->is_settled() && !search_timer_.isActive();
}

void Forecast::go_stale() {
  is_current_ = false;
  discard(std::exchange(coming_, {}));
  search_timer_.stop();
  jobs_.cancel();
  state_->setText(draft_.is_open() ? "Simulating…" : "");
  if (!veil_timer_.isActive()) veil_timer_.start(kPatience);
  if (draft_.is_open() && !draft_.is_loading()) simulate(false);
}

void Forecast::simulate(bool searches) {
  jobs_.start(
      [scenario = draft_.scenario(), policy = draft_.policy(), searches](const GiveUp& give_up) {
        const Duration planning = searches ? simulate::Settings{}.planning : Duration{};
        return std::make_shared<const simulate::Prediction>(
            simulate::predict(scenario, tuning::until(give_up, {policy, planning})));
      },
      [this, searches](const std::shared_ptr<const simulate::Prediction>& prediction) {
        coming_ = prediction;
        has_searched_ = searches;
        chart_->set_timeline({prediction, &prediction->timeline});
      },
      [this](const QString& cause) {
        veil_timer_.stop();
        state_->setText("This cannot run.");
        const auto faults = draft_.gauge().faults(draft_.table());
        cover(!faults.empty() && faults[0].never_runs ? to_qt(faults[0].cause + '.') : cause);
        is_current_ = true;
      });
}

void Forecast::show_figures() {
  const auto prediction = std::exchange(coming_, nullptr);
  const Duration makespan = prediction->timeline.makespan();
  const std::size_t scans = draft_.found().scenario.scans.size();
  const bool finishes = prediction->unfinished_scans == 0,
             has_figures = finishes && makespan > Duration{};
  figures_[kMakespan]->setText(finishes ? to_qt(format_duration(makespan)) : "Unfinished");
  figures_[kRate]->setText(has_figures ? format_rate(scans / (makespan / 1.0h)) : "–");
  figures_[kGap]->setText(has_figures ? QString("%1%").arg(100 * prediction->gap(), 0, 'f', 1)
                                      : "–");
  const QString bottleneck = to_qt(prediction->bottleneck);
  figures_[kBottleneck]->setText(bottleneck.left(1).toUpper() + bottleneck.mid(1));

  const bool will_search = draft_.policy() == Policy::kAuto && !has_searched_;
  if (will_search) search_timer_.start(kPauseBeforeSearch);
  const std::vector<std::string>& notes = draft_.found().notes;
  state_->setText(
      (will_search ? "Simulated by rules, while auto searches for a better plan. "
                   : "Simulated. ") +
      to_qt(notes.empty() ? "The needs are those that the file states." : notes[0]).remove('`'));
  const bool has_failures =
      prediction->failed_attempts + prediction->unfinished_scans + prediction->missed_deadlines > 0;
  warning_->setText(to_qt(has_failures ? simulate::failures_in_words(*prediction) + ". " : "") +
                    draft_.warning());
  for (QLabel* line : {state_, warning_}) {
    line->setToolTip(line->text().isEmpty() ? "" : plain_tooltip(line->text()));
    line->setText(line->fontMetrics().elidedText(line->text(), Qt::ElideRight,
                                                 line->width() - line->indent()));
  }
  veil_timer_.stop();
  veil_->hide();
  is_current_ = true;
}

void Forecast::cover(const QString& words) {
  for (QLabel* figure : figures_) figure->setText("–");
  warning_->clear();
  veil_->setText(words);
  veil_->show();
}

}  // namespace gantry::views
