// Where the trace view's widgets are, and what each sets off.
#include <QBoxLayout>
#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QMenu>
#include <QPushButton>
#include <QSpinBox>
#include <QTabWidget>

#include "core/base/descriptor.h"
#include "core/network/trace.h"
#include "views/common/controls.h"
#include "views/common/icons.h"
#include "views/common/widgets.h"
#include "views/network/bar_figure.h"
#include "views/network/player.h"
#include "views/network/trace_view.h"

namespace gantry::views {
namespace {

constexpr int kGap = 8;

/// After a click on it, the keys still go to the view.
QComboBox* choice(const char* name, const QString& title, const std::vector<std::string>& items) {
  auto* made = named(new QComboBox, name, title);
  made->setFocusPolicy(Qt::TabFocus);
  made->setSizeAdjustPolicy(QComboBox::AdjustToContents);
  for (const std::string& item : items) made->addItem(to_qt(item), to_qt(item));
  return made;
}

/// Each under its accessible name.
QHBoxLayout* row_of(std::initializer_list<QWidget*> controls) {
  auto* row = new QHBoxLayout;
  for (QWidget* control : controls) {
    row->addWidget(plain_label(control->accessibleName(), "muted"));
    row->addWidget(control);
    row->addSpacing(kGap);
  }
  row->addStretch();
  return row;
}

QWidget* column_of(std::initializer_list<QWidget*> widgets) {
  auto* made = new QWidget;
  auto* column = new QVBoxLayout(made);
  column->setContentsMargins(0, 4, 0, 0);
  for (QWidget* widget : widgets) column->addWidget(widget, widget->inherits("QLabel") ? 0 : 1);
  return made;
}

}  // namespace

void TraceView::lay_out() {
  const auto opener = [this](const QIcon& picture, const char* name) {
    return button(picture, "Open a trace…", name, "Open a VEF or OTF2 trace, or a timeline's JSON",
                  [this] { choose_file(); });
  };
  title_ = plain_label("", "heading");
  title_->setObjectName("trace_name");
  title_->setMaximumWidth(400);
  export_ = make_export_button([this](QMenu& menu) { fill_export_menu(menu); });
  fill_heading({title_}, {opener(icon("file"), "open_trace"), export_});
  welcome_ = make_invitation(
      "network", "Drop a network trace here",
      "A VEF or OTF2 trace of a parallel program. `gantry traffic record` makes one.\n"
      "Gantry replays it on a network of your choice, and finds what sleeping links would save.\n"
      "For one of Gantry's own runs, press “Analyse as a trace” under Run.",
      {opener({}, "open_first_trace"),
       button({}, "Try an example", "example", "Try a small, made-up trace", [this] {
         topology_->setCurrentText("fat-tree");
         open(ExampleTrace(), "example");
       })});

  auto* banner = new QFrame;
  set_role(banner, "banner");
  auto* words = new QVBoxLayout(banner);
  words->setContentsMargins(14, 8, 14, 8);
  words->addWidget(advice_ = named(paragraph(), "advice", ""));
  words->addWidget(caveats_ = named(paragraph("", "warning"), "caveats", ""));
  advice_->setTextInteractionFlags(Qt::TextSelectableByMouse);
  caveats_->hide();

  results_ = new QWidget;
  auto* cards = new QHBoxLayout(results_);
  cards->setContentsMargins({});
  cards->setSpacing(kGap);
  cards->addWidget(make_map(), 1);
  cards->addWidget(make_tabs(), 1);

  body_ = new QWidget;
  auto* body = new QVBoxLayout(body_);
  body->setContentsMargins({});
  body->setSpacing(kGap);
  body->addLayout(make_options());
  body->addWidget(banner);
  body->addWidget(results_, 1);
  body->addStretch();
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins({});
  column->addWidget(welcome_);
  column->addWidget(body_);
  body_->hide();
  setFocusPolicy(Qt::ClickFocus);
  setFocusProxy(welcome_);
}

QLayout* TraceView::make_options() {
  topology_ = choice("topology_spec", "Topology", {});
  QStringList forms{"A family, sized to fit, or with sizes of your own:"};
  for (const auto& [name, sizes] : network::topology_families()) {
    topology_->addItem(to_qt(name));
    forms << to_qt(sizes.empty() ? name : name + ':' + sizes);
  }
  topology_->setToolTip(plain_tooltip(forms.join('\n')));
  topology_->setEditable(true);
  topology_->lineEdit()->setAccessibleName(topology_->accessibleName());
  topology_->setCompleter(nullptr);
  topology_->setFocusPolicy(Qt::StrongFocus);
  topology_->setMaxVisibleItems(20);
  topology_->setMinimumWidth(170);
  topology_->setCurrentText(to_qt(network::Options().topology));
  mapping_ = choice("mapping", "Mapping", network::mapping_names());
  ranks_per_node_ = named(new QSpinBox, "ranks_per_node", "Ranks per node");
  ranks_per_node_->setRange(1, network::kMostRanks);
  ranks_per_node_->setFixedWidth(76);
  ranks_per_node_->setAlignment(Qt::AlignCenter);
  ranks_per_node_->setKeyboardTracking(false);
  profile_ = choice("profile", "Links", network::profile_names());
  profile_->addItem("From a file…");
  profile_->setCurrentText(network::kDefaultProfile);
  limit_ = choice("limit", "Slow-down of at most", {});
  for (const double percent : {0.1, 0.5, 1.0, 2.0, 5.0})
    limit_->addItem(QString("%1%").arg(percent), percent / 100);
  limit_->setCurrentIndex(limit_->findData(network::Options().slowdown_limit));

  for (QComboBox* option : {topology_, mapping_, limit_}) {
    connect(option, &QComboBox::activated, this, &TraceView::analyse);
  }
  connect(profile_, &QComboBox::activated, this, &TraceView::choose_profile);
  connect(ranks_per_node_, &QSpinBox::valueChanged, this, &TraceView::analyse);
  return row_of({topology_, mapping_, ranks_per_node_, profile_, limit_});
}

QWidget* TraceView::make_map() {
  colouring_ = choice("colouring", "Colour by", {"load", "sleep"});
  policy_ = choice("policy", "Policy", {});
  connect(colouring_, &QComboBox::currentIndexChanged, this,
          [this] { select_policy(focus_.policy); });
  connect(policy_, &QComboBox::currentIndexChanged, this, &TraceView::select_policy);
  map_ = new TopologyFigure(focus_, [this](std::optional<int> link) { select_link(link); });
  player_ = new Player("links", "The links over time", [this](std::optional<double> time) {
    focus_.time = time;
    show_focus();
  });
  QWidget* card = card_of({map_, player_});
  QHBoxLayout* tools = row_of({colouring_, policy_});
  tools->setContentsMargins(12, 2, 0, 2);
  tools->setSpacing(kGap);
  static_cast<QBoxLayout*>(card->layout())->insertLayout(0, tools);
  return card;
}

QWidget* TraceView::make_tabs() {
  policies_ = new PolicyFigure(focus_, [this](int policy) { select_policy(policy); });
  policies_->setMinimumSize(540, 200);
  idling_ = new BarFigure("idle", "Idle periods");
  summary_ = named(paragraph(), "summary", "");
  summary_->setContentsMargins(12, 4, 12, 0);
  matrix_ = new MatrixFigure(focus_);
  ranks_ = new BarFigure("ranks", "Time by rank");
  sizes_ = new BarFigure("sizes", "Messages by size");
  traffic_ = new BarFigure("traffic", "Traffic over time");
  tabs_ = named(new QTabWidget, "charts", "Charts");
  tabs_->addTab(column_of({policies_, idling_}), "Energy");
  tabs_->addTab(column_of({summary_, matrix_}), "Pattern");
  tabs_->addTab(column_of({ranks_}), "Ranks");
  tabs_->addTab(column_of({sizes_, traffic_}), "Messages");
  tabs_->setFocusPolicy(Qt::TabFocus);
  return card_of({tabs_});
}

void TraceView::fill_export_menu(QMenu& menu) {
  const auto* file = std::get_if<std::filesystem::path>(&source_);
  const std::filesystem::path shown = file ? *file : "";
  const QString stem = to_qt(to_path(name_).stem());
  offer_figures(menu,
                {map_, &player_->figure(), policies_, idling_, matrix_, ranks_, sizes_, traffic_},
                stem, shown);
  QMenu* tables = menu.addMenu("A table as &CSV");
  for (const network::Sheet& sheet : sheets_) {
    const QString name = to_qt(sheet.name);
    tables
        ->addAction(name + "…", this,
                    [=, this, text = sheet.text] {
                      notice().save(stem + '-' + name, shown,
                                    [text](const auto& path) { replace_text(path, text); });
                    })
        ->setObjectName("export_" + name);
  }
}

}  // namespace gantry::views
