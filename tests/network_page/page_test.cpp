#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QMenu>
#include <QPushButton>
#include <QSvgRenderer>
#include <QTreeWidget>
#include <thread>

#include "core/run/nodes.h"
#include "tests/network_page/example.h"
#include "tests/support/workplace.h"
#include "tests/window/user.h"
#include "views/common/theme.h"
#include "views/common/widgets.h"
#include "views/network/network_page.h"
#include "views/timeline/timeline_chart.h"
#include "views/timeline/timeline_page.h"

namespace gantry::testing {
namespace {

using namespace std::chrono_literals;
using namespace views;
using ::testing::HasSubstr;

/// Its nodes are stored, and never reached: `refuses` cannot be added, and `hangs` never answers.
class Network : public Workplace {
 protected:
  Network() {
    show(page);
    page.setFocus();
    settle(page);
  }

  NodeHost host() {
    return {[this](const auto& name, const std::string& address, const auto& stop) {
              while (name == "hangs" && !stop.stop_requested()) std::this_thread::sleep_for(1ms);
              if (name == "refuses" || name == "hangs") throw Error("<b>The login was refused.");
              NodeList(home).put({{.name = name}, address});
              return std::string();
            },
            [](const auto& name, const auto&) -> std::string { throw Error("{} is down.", name); },
            [this](const auto& name, const auto&) {
              return NodeList(home).remove(name), std::string();
            },
            [this](const auto& name, bool is_enabled) {
              KnownNode known = NodeList(home).find(name);
              known.is_enabled = is_enabled;
              NodeList(home).put(known);
            }};
  }

  QWidget& view() {
    for (const char* name : {"nodes_view", "trace_view"}) {
      if (find(page, name).isVisible()) return find(page, name);
    }
    return find(page, "run_view");
  }
  std::string text(const char* label) { return find<QLabel>(view(), label).text().toStdString(); }
  void keys(std::initializer_list<const char*> names) {
    for (const char* name : names) press(page, name);
    settle(page);
  }
  void open_run(const Timeline& timeline) {
    write("run.json", to_json(timeline));
    feed->open(TimelineFile{folder / "run.json"});
    settle(page);
  }
  void open_example() {
    keys({"Alt+3"});
    click(find(page, "example"));
    settle(page);
  }
  int pixels_of(const char* figure, const QColor& colour) {
    const QImage image =
        find(view(), figure).grab().toImage().convertToFormat(QImage::Format_RGB32);
    const auto* pixels = reinterpret_cast<const QRgb*>(image.constBits());
    return std::count(pixels, pixels + image.width() * image.height(), colour.rgb());
  }
  void export_as(const char* action, const std::string& name) {
    for (const QPushButton* button : page.findChildren<QPushButton*>("export")) {
      if (button->isVisible()) Q_EMIT button->menu()->aboutToShow();
    }
    save_next_as(folder / name);
    find<QAction>(page, action).trigger();
    settle(page);
  }
  void add_node(const char* host) {
    keys({"Alt+2", "N"});
    type(find(page, "host"), host);
    click(find(page, "connect"));
  }

  const Home home{folder / "home"};
  std::shared_ptr<RunFeed> feed = std::make_shared<RunFeed>(home);
  NetworkPage page{feed, true, host()};
};

TEST_F(Network, EachEmptyTabSaysWhatToDoAndMakesNothing) {
  EXPECT_THAT(text("message"), HasSubstr("Scans page"));
  keys({"Alt+2"});
  EXPECT_TRUE(find(page, "add_first_node").isVisible());
  keys({"Alt+3"});
  EXPECT_TRUE(find(page, "example").isVisible());
  EXPECT_FALSE(exists("home"));
}

TEST_F(Network, TheCursorIsThatOfTheTimelinePage) {
  open_run(remote_timeline());
  constexpr int kKey = 150;  // The pixels of a stage's swatch, and some.
  keys({"Home"});
  EXPECT_LT(pixels_of("map", stage_colour(1)), kKey);
  TimelinePage timeline(feed);
  show(timeline);
  auto& chart = find<TimelineChart>(timeline, "chart");
  ASSERT_TRUE(wait_until([&] { return chart.gantt(); }));
  const Frame frame(*chart.gantt(), chart.width(), chart.height(),
                    Legend(*chart.gantt()->survey, chart.width()).height);
  click(chart, QPoint(chart.box_of(4).center().x(), frame.axis_top + 5));
  EXPECT_THAT(text("time"), ::testing::AnyOf("7.99 s", "8.00 s", "8.01 s"));
  EXPECT_GT(pixels_of("map", stage_colour(1)), kKey);
  EXPECT_LT(pixels_of("map", stage_colour(0)), kKey);

  show(page);
  page.setFocus();
  keys({"Home", "Right", "Down", "Down"});
  EXPECT_EQ(feed->cursor(), 50ms);
  EXPECT_EQ(text("details_heading"), "gpu1");
  keys({"Space"});
  EXPECT_TRUE(wait_until([&] { return feed->cursor() > 100ms; }));
  keys({"Esc"});
  EXPECT_FALSE(feed->cursor());
}

TEST_F(Network, EachOfAThousandNodesShowsItsStage) {
  Timeline timeline = example_timeline();
  timeline.spans.clear();
  for (int i = 0; i < 1000; ++i) {
    timeline.spans.push_back(
        {.stage = "label", .node = fmt::format("n{}", i), .end = 1s, .outcome = Outcome::kDone});
  }
  open_run(timeline);
  EXPECT_GT(pixels_of("map", stage_colour(1)), 1000 * 50);
}

TEST_F(Network, ANodeIsAddedEnabledOnlyWithConsentAndRemoved) {
  add_node("ada@gpu1.example.org");
  auto& list = find<QTreeWidget>(page, "node_list");
  ASSERT_TRUE(wait_until([&] { return text("report").starts_with("gpu1 is added"); }));
  ASSERT_TRUE(wait_until([&] { return list.topLevelItemCount() == 1 && page.is_settled(); }));
  EXPECT_EQ(NodeList(home).find("gpu1").address, "ssh://ada@gpu1.example.org");
  for (const bool agrees : {false, true}) {
    on_next_dialog([&](QWidget& question) {
      EXPECT_THAT(question.accessibleDescription().toStdString(), HasSubstr("show the face"));
      click(find(question, agrees ? "confirm_enable" : "keep_disabled"));
    });
    click(find(page, "toggle_node"));
    settle(page);
    EXPECT_EQ(NodeList(home).find("gpu1").is_enabled, agrees);
  }
  EXPECT_EQ(list.topLevelItem(0)->text(1), "enabled");
  show(page);
  keys({"E"});
  EXPECT_FALSE(NodeList(home).find("gpu1").is_enabled);
  keys({"T"});
  EXPECT_EQ(text("report"), "gpu1 is down.");
  on_next_dialog([](QWidget& question) { click(find(question, "confirm_remove")); });
  keys({"Del"});
  EXPECT_TRUE(NodeList(home).all().empty());
}

TEST_F(Network, AFailedOrStoppedConnectionKeepsTheForm) {
  add_node("refuses");
  ASSERT_TRUE(wait_until([&] { return text("status") == "<b>The login was refused."; }));
  EXPECT_EQ(find<QLineEdit>(page, "host").text(), "refuses");
  find<QLineEdit>(page, "host").setText("hangs");
  click(find(page, "connect"));
  EXPECT_TRUE(find(page, "progress").isVisible());
  click(find(page, "cancel"));
  ASSERT_TRUE(wait_until([&] { return find(page, "connect").isEnabled(); }));
  EXPECT_TRUE(find(page, "node_dialog").isVisible());
  EXPECT_EQ(text("status"), "");
}

TEST_F(Network, TheExampleIsAnalysedOnTheTopologyThatIsTyped) {
  open_example();
  EXPECT_THAT(text("summary"), HasSubstr("16 ranks"));
  EXPECT_THAT(text("advice"), HasSubstr("%"));
  auto& topology = find<QComboBox>(page, "topology_spec");
  const auto choose = [&](const char* spec) {
    topology.setEditText(spec);
    press(topology, "Return");
    settle(page);
  };
  choose("torus:2x2");
  EXPECT_THAT(page.problem().toStdString(), HasSubstr("has room for 4"));
  EXPECT_FALSE(find(page, "topology").isVisible());
  choose("torus:4x4");
  EXPECT_EQ(page.problem(), "");
  export_as("export_topology_svg", "t");
  EXPECT_THAT(read("t.svg"), HasSubstr("torus:4x4"));
  EXPECT_TRUE(QSvgRenderer(to_qt(folder / "t.svg")).isValid());
}

TEST_F(Network, SleepIsShownForThePolicyAndTheMomentChosen) {
  open_example();
  const auto drawn = [&] { return find(page, "topology").grab().toImage(); };
  std::vector<QImage> pictures{drawn()};
  for (const char* key : {"C", "P", "End", "Down"}) {
    keys({key});
    pictures.push_back(drawn());
    EXPECT_EQ(std::ranges::count(pictures, pictures.back()), 1) << key;
  }
  export_as("export_idle_svg", "idle");
  EXPECT_THAT(read("idle.svg"), HasSubstr("node 0"));
  export_as("export_matrix_png", "matrix");
  EXPECT_FALSE(QImage(to_qt(folder / "matrix.png")).allGray());
  export_as("export_policies.csv", "policies");
  EXPECT_THAT(read("policies.csv"), HasSubstr("perfbound"));
}

TEST_F(Network, ARunIsAnalysedAsATraceAndABadFileNamesItsLine) {
  open_run(remote_timeline());
  click(find(page, "replay"));
  settle(page);
  EXPECT_THAT(text("summary"), HasSubstr("2 ranks"));
  write("cut.vef", "VEF3 2 2 1 0 0 0 1000\nC0 0 1\n0 0 1 8 0 5 -1\n1 1");
  page.open_trace(folder / "cut.vef");
  settle(page);
  EXPECT_THAT(text("advice"), HasSubstr("cut.vef:4"));
  keys({"Space", "P", "Down"});
}

}  // namespace
}  // namespace gantry::testing
