#include "views/network/nodes_view.h"

#include <QBoxLayout>
#include <QHeaderView>
#include <QLabel>
#include <QPushButton>
#include <QShortcut>
#include <QTreeWidget>

#include "views/common/controls.h"
#include "views/common/icons.h"
#include "views/common/widgets.h"
#include "views/network/node_dialog.h"

namespace gantry::views {
namespace {

constexpr std::chrono::seconds kRefresh{1};
constexpr int kRowHeight = 34, kColumnGap = 22, kWidestColumn = 320, kRowsMeasured = 50;

}  // namespace

NodesView::NodesView(Home home, bool may_work, NodeHost host)
    : home_(std::move(home)),
      may_work_(may_work),
      host_(std::move(host)),
      add_(button(icon("plus"), "Add a node…", "add_node", "Add a workstation or a cluster (N)",
                  [this] { add(); })),
      toggle_(button({}, "Enable…", "toggle_node", "Let the queue use the node, or stop it (E)",
                     [this] { toggle(); })),
      test_(button(icon("retry"), "Test", "test_node",
                   "Connect to the node and measure it again (T)", [this] { test(); })),
      remove_(button(icon("trash"), "Remove…", "remove_node", "Remove the node (Delete)",
                     [this] { remove(); })),
      report_(paragraph()),
      welcome_(make_invitation(
          "network", "Use a GPU down the corridor, or a cluster's",
          "A node is a workstation that you can reach by SSH, or a cluster with Slurm.\n"
          "Gantry installs nothing there, and sends no scan until you enable the node.",
          {button({}, "Add a node…", "add_first_node", "Add a workstation or a cluster (N)",
                  [this] { add(); })})),
      list_(make_list()) {
  fill_heading({}, {toggle_, test_, remove_, add_});
  report_->setObjectName("report");
  report_->setTextInteractionFlags(Qt::TextSelectableByMouse);
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins({});
  column->addWidget(report_);
  for (QWidget* widget : {welcome_, list_}) column->addWidget(widget, 1);
  for (QWidget* widget : std::initializer_list<QWidget*>{report_, welcome_, list_}) widget->hide();
  for (const auto& [key, action] :
       {std::pair{"N", add_}, {"E", toggle_}, {"T", test_}, {"Del", remove_}}) {
    new QShortcut(QKeySequence(key), this, action, &QPushButton::click);
  }
  show_selection();
  timer_.setSingleShot(true);
  connect(&timer_, &QTimer::timeout, this, &NodesView::read);
}

QWidget* NodesView::make_list() {
  table_ = named(new QTreeWidget, "node_list", "Nodes");
  table_->setHeaderLabels(QStringList(NodeRow::kTitles.begin(), NodeRow::kTitles.end()));
  table_->setRootIsDecorated(false);
  table_->setAllColumnsShowFocus(true);
  table_->header()->setResizeContentsPrecision(kRowsMeasured);
  connect(table_, &QTreeWidget::itemSelectionChanged, this, &NodesView::show_selection);
  QLabel* note = paragraph(
      "The queue uses this machine and the enabled nodes. A cluster's cores, memory and GPUs are "
      "those of one allocation.",
      "muted");
  note->setContentsMargins(8, 6, 8, 2);
  QWidget* card = card_of({table_, note});
  card->layout()->setContentsMargins(8, 6, 8, 6);
  return card;
}

void NodesView::read() {
  if (!isVisible()) return;
  const auto go_on = [this] {
    has_read_ = true;
    timer_.start(kRefresh);
  };
  reading_.start([home = home_] { return read_node_rows(home); },
                 [this, go_on](std::vector<NodeRow> rows) {
                   problem_.clear();
                   if (std::exchange(rows_, std::move(rows)) != rows_ || !has_read_) show_rows();
                   go_on();
                 },
                 [this, go_on](const QString& cause) {
                   report(problem_ = cause, "bad");
                   go_on();
                 });
}

void NodesView::show_rows() {
  if (const QTreeWidgetItem* item = table_->currentItem(); item && wanted_.empty()) {
    wanted_ = item->text(NodeRow::kName).toStdString();
  }
  table_->clear();
  for (const NodeRow& row : rows_) {
    auto* item = new QTreeWidgetItem(table_);
    for (int field = 0; field < NodeRow::kFields; ++field) {
      item->setText(field, to_qt(row.cells[field]));
      item->setToolTip(field, plain_tooltip(item->text(field)));
    }
    item->setSizeHint(NodeRow::kVersion, {0, kRowHeight});
    item->setForeground(NodeRow::kUse, row.is_enabled ? theme().good : theme().muted);
    item->setForeground(NodeRow::kState, row.is_troubled    ? theme().bad
                                         : row.is_connected ? theme().good
                                                            : theme().muted);
    if (!table_->currentItem() || row.cells[NodeRow::kName] == wanted_)
      table_->setCurrentItem(item);
  }
  wanted_.clear();
  for (int field = 0; field < NodeRow::kVersion; ++field) {
    table_->resizeColumnToContents(field);
    table_->setColumnWidth(field, std::min(table_->columnWidth(field) + kColumnGap, kWidestColumn));
  }
  if (QWidget* due = rows_.empty() ? welcome_ : list_; due->isHidden()) {
    welcome_->setVisible(rows_.empty());
    list_->setVisible(!rows_.empty());
    setFocusProxy(rows_.empty() ? welcome_ : table_);
    setFocus();
  }
  show_selection();
}

std::optional<NodeRow> NodesView::selected() const {
  const int row = table_->currentIndex().row();
  return row >= 0 && row < std::ssize(rows_) ? std::optional(rows_[row]) : std::nullopt;
}

void NodesView::show_selection() {
  const std::optional<NodeRow> row = selected();
  for (QPushButton* action : {toggle_, test_, remove_})
    action->setEnabled(row && !acting_.is_busy());
  toggle_->setText(row && row->is_enabled ? "Disable" : "Enable…");
}

void NodesView::report(const QString& text, const char* role) {
  report_->setText(text);
  set_role(report_, role);
  report_->show();
}

void NodesView::act(const QString& doing, const QString& done, std::function<std::string()> work) {
  if (!may_work_) return;
  const auto end = [this](const QString& text, const char* role) {
    report(text, role);
    has_read_ = false;
    read();
  };
  acting_.enqueue(
      std::move(work),
      [end, done](const std::string& remark) {
        end(done + ' ' + to_qt(remark), remark.empty() ? "" : "warning");
      },
      [end](const QString& cause) { end(cause, "bad"); });
  report(doing, "muted");
  show_selection();
}

void NodesView::add() {
  if (!may_work_) return;
  auto* dialog =
      new NodeDialog(this, host_, [this](const std::string& name, const std::string& remark) {
        wanted_ = name;
        act({}, to_qt(name) + " is added. Enable it to let the queue use it.",
            [remark] { return remark; });
      });
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->open();
}

void NodesView::toggle() {
  const NodeRow row = *selected();
  const std::string& name = row.cells[NodeRow::kName];
  if (!row.is_enabled &&
      ask(this, "Send scans to " + to_qt(name) + "?",
          to_qt(kWhatNodesSee) + "\n\nWhoever administers " +
              to_qt(row.cells[NodeRow::kAddress]).section('?', 0, 0) +
              " can read them while they are there. They are removed when their work is done.",
          {{"keep_disabled", "Cancel"}, {"confirm_enable", "Enable", "primary"}}, 0) == 0) {
    return;
  }
  act({},
      to_qt(name) + (row.is_enabled ? " is disabled. Its running tasks finish, and it gets no more."
                                    : " is enabled, also for the scans that wait in the queue."),
      [enable = host_.enable, name, is_on = !row.is_enabled] {
        enable(name, is_on);
        return std::string();
      });
}

void NodesView::test() {
  const std::string name = selected()->cells[NodeRow::kName];
  act("Testing " + to_qt(name) + "…", to_qt(name) + " answers.",
      [test = host_.test, name, stop = stop_.get_token()] { return test(name, stop); });
}

void NodesView::remove() {
  const std::string name = selected()->cells[NodeRow::kName];
  if (ask(this, "Remove " + to_qt(name) + "?",
          "Gantry forgets the node, and removes its own files from it. Results stay as they are.",
          {{"keep", "Keep"}, {"confirm_remove", "Remove", "danger"}}, 0) == 0) {
    return;
  }
  act("Removing " + to_qt(name) + "…", to_qt(name) + " is removed.",
      [remove = host_.remove, name, stop = stop_.get_token()] { return remove(name, stop); });
}

std::vector<KeyHelp> NodesView::keys() const {
  return {{"N", "Add a node"},
          {"E", "Enable or disable the node"},
          {"T", "Test the node"},
          {"Delete", "Remove the node"}};
}

void NodesView::showEvent(QShowEvent*) { read(); }

void NodesView::changeEvent(QEvent* event) {
  if (event->type() == QEvent::PaletteChange && has_read_) show_rows();
}

}  // namespace gantry::views
