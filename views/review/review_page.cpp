#include "views/review/review_page.h"

#include <QApplication>
#include <QBoxLayout>
#include <QKeyEvent>
#include <QLabel>
#include <QSettings>
#include <QSplitter>
#include <QStackedLayout>
#include <QTabBar>
#include <QTabWidget>
#include <QToolButton>

#include "views/common/controls.h"
#include "views/common/widgets.h"
#include "views/review/cortex_strip.h"
#include "views/review/findings.h"
#include "views/review/header_bar.h"
#include "views/review/pane_grid.h"
#include "views/review/parcel_table.h"
#include "views/review/tool_strip.h"
#include "views/review/verdict_panel.h"
#include "views/review/volume_table.h"

namespace gantry::views {
namespace {

constexpr int kMargin = 16, kSpacing = 8, kSideWidth = 400;

/// Calls `visit(key, value)` for what is kept between sittings.
template <class Visit>
void for_settings(Style& style, Visit visit) {
  visit("radiological", style.is_radiological);
  visit("fill", style.fills_labels);
  visit("cursor", style.shows_cursor);
  visit("fill_opacity", style.fill_percent);
  visit("outline_opacity", style.outline_percent);
  visit("brush", style.brush_mm);
  visit("head", style.shows_head);
  visit("structures", style.shows_inner);
  visit("cortex", style.shows_outer);
  visit("contours", style.shows_contours);
  visit("surfaces", style.shows_cortex);
}

QLabel* wrapped_label(const char* name, const QString& accessible_name, const char* role) {
  return named(paragraph({}, role), name, accessible_name);
}

QWidget* make_empty_page() {
  auto* page = new QWidget;
  auto* column = new QVBoxLayout(page);
  column->setContentsMargins(kMargin, kMargin, kMargin, kMargin);
  column->addWidget(plain_label("Review", "title"));
  column->addStretch();
  column->addWidget(plain_label("Nothing is open", "heading"), 0, Qt::AlignHCenter);
  column->addWidget(
      plain_label("Choose a finished scan on the Scans page, or drop an image, a results folder "
                  "or a FreeSurfer subject here.",
                  "muted"),
      0, Qt::AlignHCenter);
  column->addStretch();
  return page;
}

}  // namespace

struct ReviewPage::Parts {
  Parts(ReviewPage& owner, Home home, bool reads_ahead);
  /// The widgets refer to the members, so they go first.
  ~Parts() { delete body; }

  QWidget* make_side();
  QLayout* make_footer();
  void add_page_keys();
  void refresh();

  Viewing viewing;
  Session session;
  Commands commands;
  Errands errands;
  QStackedLayout* stack;
  QWidget* body = new QWidget;
  QSplitter* splitter = named(new QSplitter, "splitter", "Between the pictures and the volumes");
  PaneGrid* panes = named(new PaneGrid(viewing), "panes", "Pictures");
  VolumeTable* table = new VolumeTable(viewing);
  VerdictPanel* verdict = new VerdictPanel(viewing, session, *panes);
  QLabel* flags = wrapped_label("flags", "Quality flags", "notice");
  QLabel* method = wrapped_label("method", "Where the volumes come from", "muted");
  QLabel* problem = wrapped_label("problem", "Problem", "bad");
  QWidget* problem_bar = new QFrame;
  QLabel* readout = named(plain_label(), "readout", "At the cursor");
  QLabel* news = named(plain_label({}, "muted"), "news", "Progress");
  QToolButton* restore = nullptr;
  std::optional<std::pair<int, Vec3>> hovered;
};

ReviewPage::Parts::Parts(ReviewPage& owner, Home home, bool reads_ahead)
    : session(viewing, std::move(home), reads_ahead),
      commands(owner),
      errands(owner, viewing, session),
      stack(new QStackedLayout(&owner)) {
  add_page_keys();
  auto* column = new QVBoxLayout(body);
  column->setContentsMargins(kMargin, kMargin * 3 / 4, kMargin, kSpacing);
  column->setSpacing(kSpacing);
  column->addWidget(new HeaderBar(viewing, session, commands, errands, *panes));
  column->addWidget(
      new ToolStrip(viewing, session, commands,
                    {[this] { errands.save(); }, [this] { panes->reset_view(); },
                     [this](const std::filesystem::path& file) { errands.show_labels(file); }}));
  // It stays until it is dismissed, since it may be about a scan that the user has left.
  auto* bar = new QHBoxLayout(problem_bar);
  bar->addWidget(problem, 1);
  bar->addWidget(
      commands.button({"dismiss", "Dismiss", {}, "cross", [this] { problem_bar->hide(); }}));
  set_role(problem_bar, "card");
  column->addWidget(problem_bar);
  problem_bar->hide();
  auto* pictures = new QVBoxLayout(new QWidget);
  pictures->setContentsMargins({});
  pictures->addWidget(panes, 1);
  pictures->addWidget(new CortexStrip(viewing, commands));
  splitter->addWidget(pictures->parentWidget());
  splitter->addWidget(make_side());
  splitter->setStretchFactor(0, 1);
  splitter->setSizes({1, kSideWidth});
  splitter->setChildrenCollapsible(false);
  column->addWidget(splitter, 1);
  column->addLayout(make_footer());
  stack->addWidget(make_empty_page());
  stack->addWidget(body);

  connect(&viewing, &Viewing::changed, body, [this] { refresh(); });
  connect(&viewing, &Viewing::scans_changed, body, [this] {
    hovered.reset();
    news->clear();
  });
  connect(&viewing, &Viewing::hovered, body, [this](int scan, std::optional<Vec3> point) {
    hovered = point ? std::optional(std::pair(scan, *point)) : std::nullopt;
    refresh();
  });
  connect(&session, &Session::list_changed, body, [this] { refresh(); });
  connect(&session, &Session::writing_changed, body, [this] { refresh(); });
  connect(&session, &Session::told, news, &QLabel::setText);
  connect(&session, &Session::failed, body, [this](const QString& cause) {
    news->clear();
    const bool adds = !problem_bar->isHidden() && !problem->text().contains(cause);
    problem->setText(adds ? problem->text().section('\n', -2) + '\n' + cause : cause);
    problem_bar->show();
  });
  connect(&session, &Session::reviewed, &owner, &ReviewPage::reviewed);
  refresh();
}

void ReviewPage::Parts::add_page_keys() {
  commands.add({"accept", "Accept", Qt::Key_A, nullptr,
                [this] { verdict->judge(ReviewStatus::kAccepted); }});
  commands.add({"reject", "Reject", Qt::Key_X, nullptr,
                [this] { verdict->judge(ReviewStatus::kRejected); }});
}

QWidget* ReviewPage::Parts::make_side() {
  auto* side = new QWidget;
  auto* column = new QVBoxLayout(side);
  column->setContentsMargins({});
  column->setSpacing(kSpacing);
  column->addWidget(flags);
  auto* tabs = named(new QTabWidget, "tables", "Tables");
  tabs->setTabBarAutoHide(true);
  tabs->setDocumentMode(true);
  tabs->tabBar()->setDrawBase(false);
  tabs->addTab(table, "Volumes");
  auto* parcels = new ParcelTable(viewing, side);
  parcels->hide();
  connect(&viewing, &Viewing::scans_changed, body, [=, this] {
    // While the next scan opens, the tab stays as it is.
    if (!viewing.scan()) return;
    if (!parcels->has_figures() || viewing.scan(1)) {
      tabs->removeTab(1);
    } else if (tabs->count() == 1) {
      tabs->addTab(parcels, "Cortex");
    }
  });
  column->addWidget(tabs, 1);
  restore = commands.button(
      {"restore", "Restore automatic", {}, "retry", [this] { errands.restore_automatic(); }});
  restore->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
  auto* row = new QHBoxLayout;
  row->addWidget(method, 1);
  row->addWidget(restore);
  column->addLayout(row);
  column->addWidget(verdict);
  return side;
}

QLayout* ReviewPage::Parts::make_footer() {
  auto* row = new QHBoxLayout;
  // Their texts change with each move of the mouse, which must not move the panes.
  for (QLabel* label : {readout, news})
    label->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  news->setAlignment(Qt::AlignRight);
  row->addWidget(readout, 3);
  row->addWidget(news, 1);
  return row;
}

void ReviewPage::Parts::refresh() {
  const Shown* scan = viewing.scan();
  const QStringList warnings = warnings_of(viewing);
  flags->setText(warnings.size() > 1 ? "• " + warnings.join("\n• ") : warnings.join(""));
  flags->setVisible(!warnings.isEmpty());
  method->setText(method_of(viewing));
  restore->setVisible(scan && scan->result.is_reviewable &&
                      scan->result.measurements.corrected_voxels > 0 && !viewing.scan(1));
  const auto [index, point] = hovered.value_or(std::pair(0, viewing.cursor()));
  readout->setText(scan ? readout_of(*viewing.scan(index), point) : "");
  commands.refresh();
}

ReviewPage::ReviewPage(Home home, bool reads_ahead)
    : parts_(std::make_unique<Parts>(*this, std::move(home), reads_ahead)) {
  qApp->installEventFilter(this);
}

ReviewPage::~ReviewPage() = default;

void ReviewPage::open(std::vector<ReviewItem> items, int index) {
  if (items.empty() || !parts_->errands.may_leave()) return;
  parts_->session.open(std::move(items), index);
  parts_->stack->setCurrentWidget(parts_->body);
  setFocusProxy(parts_->panes);
  if (isVisible()) setFocus();
}

void ReviewPage::check_for_changes() { parts_->session.check_for_changes(); }

bool ReviewPage::is_settled() const {
  return !parts_->session.is_busy() && parts_->panes->is_settled() && parts_->table->is_settled();
}

QString ReviewPage::problem() const {
  return parts_->viewing.scan() || parts_->session.is_busy() ? QString()
                                                             : parts_->viewing.placeholder();
}

std::vector<KeyHelp> ReviewPage::keys() const {
  std::vector<KeyHelp> keys = parts_->commands.keys();
  keys.insert(keys.end(), {{"Arrows, wheel", "Change slice, or turn the 3D view"},
                           {"Page Up, Page Down", "Ten slices"},
                           {"Shift+arrows", "Move the cursor within the slice"},
                           {"Ctrl+click", "Move the cursor, with any tool"},
                           {"Space", "Use the tool at the cursor"},
                           {"+, -, Ctrl+wheel", "Zoom"},
                           {"Ctrl+arrows, Shift+drag", "Pan"},
                           {"Alt+arrows, right drag", "Window and level"},
                           {"M, double click", "Maximise a pane"}});
  return keys;
}

bool ReviewPage::may_close() {
  return parts_->session.finish_writing() && parts_->errands.may_leave();
}

void ReviewPage::save_layout(QSettings& settings) const {
  Style style = parts_->viewing.style();
  for_settings(style, [&](const char* key, auto value) { settings.setValue(key, value); });
  settings.setValue("splitter", parts_->splitter->saveState());
  settings.setValue("reviewer", parts_->verdict->reviewer());
}

void ReviewPage::restore_layout(QSettings& settings) {
  Style style = parts_->viewing.style();
  for_settings(style, [&]<class T>(const char* key, T& value) {
    value = settings.value(key, value).template value<T>();
  });
  parts_->viewing.set_style(style);
  parts_->splitter->restoreState(settings.value("splitter").toByteArray());
  parts_->verdict->set_reviewer(settings.value("reviewer").toString());
}

// The user comes back from another page or another program, which may have changed the results.
bool ReviewPage::event(QEvent* event) {
  if (event->type() == QEvent::Show || event->type() == QEvent::WindowActivate) check_for_changes();
  return Page::event(event);
}

// Qt counts a popup as part of the page, so the "a" of "amygdala" would accept the scan.
bool ReviewPage::eventFilter(QObject* target, QEvent* event) {
  if (event->type() != QEvent::ShortcutOverride || !isVisible()) return false;
  const bool searches_list = target->inherits("QComboBox") &&
                             !(static_cast<QKeyEvent*>(event)->modifiers() & Qt::ControlModifier);
  if (!QApplication::activePopupWidget() && !searches_list) return false;
  event->accept();
  return true;
}

}  // namespace gantry::views
