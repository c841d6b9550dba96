#include "views/timeline/run_feed.h"

#include <QComboBox>
#include <QDateTime>
#include <QElapsedTimer>
#include <QEvent>

#include "views/common/widgets.h"

namespace gantry::views {
namespace {

constexpr qint64 kRefreshMilliseconds = 500;
/// A large run is read less often, so that watching it takes little from it.
constexpr int kRestPerRead = 10;

}  // namespace

RunFeed::RunFeed(Home home) : home_(std::move(home)), reader_(home_) {
  timer_.setSingleShot(true);
  connect(&timer_, &QTimer::timeout, this, &RunFeed::refresh);
}

void RunFeed::open(TimelineSource source) {
  source_ = std::move(source);
  is_opening_ = true;
  refresh();
}

void RunFeed::show_in(QWidget* viewer, Take take) {
  viewers_.push_back({viewer, std::move(take)});
  viewer->installEventFilter(this);
}

bool RunFeed::eventFilter(QObject*, QEvent* event) {
  if (event->type() != QEvent::Show) return false;
  if (!is_opening_) tell_viewers();
  refresh();
  return false;
}

void RunFeed::refresh() {
  timer_.stop();
  const auto is_seen = [](const Viewer& v) { return v.widget && v.widget->isVisible(); };
  if (std::ranges::none_of(viewers_, is_seen)) return;
  QElapsedTimer clock;
  clock.start();
  const auto go_on = [this, clock] {
    const qint64 rest = std::exchange(is_opening_, false) ? 0 : clock.elapsed() * kRestPerRead;
    timer_.start(std::chrono::milliseconds(std::max(kRefreshMilliseconds, rest)));
    tell_viewers();
  };
  reading_.start([this, source = source_] { return reader_.read(source); },
                 [this, go_on](Snapshot snapshot) {
                   take(std::move(snapshot));
                   go_on();
                 },
                 [this, go_on](const QString& cause) {
                   problem_ = cause;
                   go_on();
                 });
}

void RunFeed::take(Snapshot snapshot) {
  problem_ = to_qt(snapshot.problem);
  const bool is_another = is_opening_ || snapshot.run != snapshot_.run;
  const bool has_other_runs = snapshot.runs != snapshot_.runs;
  discard(std::exchange(snapshot_, std::move(snapshot)));
  if (is_another) {
    ++opening_;
    cursor_.reset();
  }
  if (is_another || has_other_runs) Q_EMIT listed();
}

void RunFeed::tell_viewers() {
  for (auto& [widget, take, opening] : viewers_) {
    if (widget && widget->isVisible()) take(std::exchange(opening, opening_) != opening_);
  }
}

QString RunFeed::absence() const {
  if (!problem_.isEmpty()) return problem_;
  if (snapshot_.timeline) {
    const bool is_empty = !snapshot_.progress && snapshot_.timeline->spans.empty();
    return is_empty ? "This run has started no task." : "";
  }
  if (const auto* latest = std::get_if<LatestRun>(&source_); latest && !latest->output.empty()) {
    return "No run into " + to_qt(latest->output) +
           " is recorded here.\nA run's timeline stays with the user and the machine that ran it.";
  }
  return "No run yet.\nStart one on the Scans page, or with `gantry run`, and its tasks appear "
         "here.";
}

std::filesystem::path RunFeed::file() const {
  const auto* file = std::get_if<TimelineFile>(&source_);
  return file ? file->path : "";
}

QString RunFeed::name() const {
  return snapshot_.run ? QString("run-%1").arg(*snapshot_.run) : "timeline";
}

void RunFeed::set_cursor(std::optional<Duration> time) {
  if (std::exchange(cursor_, time) != time) Q_EMIT cursor_moved();
}

QString label_of(const RunEntry& run) {
  const QString date = QDateTime::fromSecsSinceEpoch(run.submitted).toString("d MMM yyyy, HH:mm");
  return QString("Run %1  ·  %2  ·  %3%4")
      .arg(QString::number(run.id), date, to_qt(run.output.filename()),
           run.is_live ? "  ·  running" : "");
}

QComboBox* make_run_picker(RunFeed& feed) {
  auto* picker = named(new QComboBox, "runs", "Run");
  picker->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  picker->setMinimumContentsLength(38);
  picker->setPlaceholderText("Choose a run");
  picker->setFocusPolicy(Qt::TabFocus);
  picker->hide();
  QObject::connect(picker, &QComboBox::activated, &feed, [&feed](int index) {
    const std::vector<RunEntry>& runs = feed.snapshot().runs;
    if (index >= std::ssize(runs)) return;
    feed.open(index == 0 ? TimelineSource(LatestRun{}) : runs[index].id);
  });
  const auto fill = [picker, &feed] {
    picker->clear();
    for (const RunEntry& run : feed.snapshot().runs) {
      picker->addItem(label_of(run));
      if (run.id == feed.snapshot().run) picker->setCurrentIndex(picker->count() - 1);
    }
    if (!feed.file().empty()) {
      picker->addItem(to_qt(feed.file().filename()));
      picker->setCurrentIndex(picker->count() - 1);
    }
    picker->setVisible(picker->count() > 0);
  };
  QObject::connect(&feed, &RunFeed::listed, picker, fill);
  // Not at once: shown before it has a parent, it would be a window.
  if (!feed.is_opening()) QMetaObject::invokeMethod(picker, fill, Qt::QueuedConnection);
  return picker;
}

}  // namespace gantry::views
