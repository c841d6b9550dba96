// The pages that show schedules and networks, at two sizes. All inputs are made up.
#include <QAbstractButton>
#include <QScrollArea>
#include <QScrollBar>
#include <QSpinBox>
#include <QTabBar>
#include <QTabWidget>

#include "core/base/descriptor.h"
#include "core/network/formats/vef.h"
#include "core/network/synthetic.h"
#include "core/run/nodes.h"
#include "tests/window_benchmarks/benchmark.h"
#include "tests/window_benchmarks/made_up_run.h"
#include "tests/window_benchmarks/steps.h"
#include "views/lessons/lessons_page.h"
#include "views/network/network_page.h"
#include "views/timeline/run_feed.h"
#include "views/tuning/tuning_page.h"

namespace gantry::bench {
namespace {
using namespace testing;
using desktop::PageId;

/// Each stage waits for the third before it, and for one from long before.
std::string stages_in_toml(int count) {
  std::string text;
  for (int i = 0; i < count; ++i) {
    text += fmt::format("[[stage]]\nname = 's{}'\nseconds = {}\nmemory = '{}MiB'\n", i,
                        1 + i * 7 % 10, 500 + i * 37 % 2000);
    if (i > 6) text += fmt::format("after = ['s{}', 's{}']\n", i - 3, i / 2);
  }
  return text;
}

void time_table(Steps& steps, int stages, int scans, int nodes) {
  fmt::print("{} stages, {} scans and {} nodes\n", stages, scans, nodes);
  std::string text = stages_in_toml(stages) + fmt::format("[[scans]]\ncount = {}\n", scans);
  for (int i = 0; i < nodes; ++i)
    text += fmt::format("[[node]]\nname = 'n{}'\ncores = 16\nmemory = '16GiB'\n", i);
  replace_text(steps.folder / "s.toml", text);
  auto& editors = steps.find<QTabWidget>("editors");
  auto& views = steps.find<QTabBar>("tuning_views");

  steps.time("Open and predict", [&] { steps.window.tuning().open(steps.folder / "s.toml"); });
  steps.time("Fill", [&] { click(steps.find("fill")); });
  press(steps.find("grid"), "Right");
  steps.time("Raise a cell", 5, [&](int) { press(steps.find("grid"), "+"); });
  steps.time("Pairs", [&] { editors.setCurrentIndex(1); });
  steps.time("Scroll the graph", 5, [&](int i) {
    editors.setCurrentIndex(2);
    QScrollBar& bar = *steps.find<QScrollArea>("graph_area").verticalScrollBar();
    bar.setValue(bar.maximum() * i / 4);
  });
  steps.time("Add a GPU", [&] {
    editors.setCurrentIndex(3);
    click(steps.find("add_gpu"));
  });
  steps.time("Compare", [&] { views.setCurrentIndex(1); });
  steps.time("Sweep", [&] { views.setCurrentIndex(2); });
  views.setCurrentIndex(0);
  steps.time("Optimise", [&] { click(steps.find("optimise")); });
}

void time_lesson(Steps& steps, bool is_large) {
  const int tasks = is_large ? 100 : 10;
  fmt::print("A lesson of {} tasks\n", tasks);
  replace_text(steps.folder / "l.toml",
               "title = 'T'\nexplanation = 'E'\nquestion = 'Q'\nanswer = 'A'\n"
               "policies = ['fcfs', 'shortest-first', 'heft', 'batch', 'backfilling']\n" +
                   stages_in_toml(tasks) + "[[node]]\ncores = 4\nmemory = '6GiB'\n");
  auto& page = static_cast<views::LessonsPage&>(*steps.window.current_page());
  steps.time("Open", [&] { page.open(steps.folder / "l.toml"); });
  steps.time("Step", 10, [&](int) { press(page, "Right"); });
  steps.time_export("export_html", "lesson.html");
  steps.time("Place by hand", 4, [&](int i) { press(page, i == 0 ? "H" : "1"); });
}

void time_nodes(Steps& steps, bool is_large) {
  const int scans = is_large ? 20'000 : 1000, nodes = is_large ? 1000 : 10;
  fmt::print("{} tasks on {} nodes\n", 10 * scans, nodes);
  {
    const Timeline run = made_up_run(scans, nodes);
    replace_text(steps.folder / "run.json", to_json(run));
    NodeList known(Home(steps.folder / "home"));
    for (const Node& node : run.nodes) known.put({node, "ssh://" + node.name + ".invalid"});
  }
  QWidget& chart = steps.find("chart");
  steps.time("Open",
             [&] { steps.window.runs().open(views::TimelineFile{steps.folder / "run.json"}); });
  steps.time("Zoom", 10, [&](int) { press(chart, "W"); });
  steps.time("Move the cursor", 10, [&](int) { press(chart, "."); });
  steps.time("Select a range", [&] { drag(chart, {200, 300}, {1200, 300}); });
  steps.time("By scan, and the critical path", 2, [&](int i) { press(chart, i == 0 ? "G" : "C"); });
  steps.time("Filter", [&] { type(steps.find("filter"), "stage-3"); });
  steps.time_export("export_png", "view.png");
  steps.time_export("export_svg", "run.svg");
  steps.time("The map", [&] { steps.window.show_page(PageId::kNetwork); });
  steps.time("Step the map", 10, [&](int) { press(steps.find("map"), "Right"); });
  steps.time("The list", [&] { steps.window.network().show_tab(views::NetworkPage::kNodes); });
}

void time_trace(Steps& steps, bool is_large) {
  const int ranks = is_large ? 1000 : 64, rounds = 20;
  fmt::print("A stencil of {} ranks and {} rounds, on a fat tree\n", ranks, rounds);
  write_vef(network::synthetic_trace({"stencil", ranks, rounds}), steps.folder / "t.vef");
  steps.find<QComboBox>("topology_spec").setCurrentText("fat-tree");
  steps.time("Open, with every policy",
             [&] { steps.window.network().open_trace(steps.folder / "t.vef"); });
  for (const auto& [what, key] :
       {std::pair{"Step", "Right"}, {"Another policy", "P"}, {"Other charts", "T"}}) {
    steps.time(what, 4, [&](int) { press(steps.find("topology"), key); });
  }
}

const WindowBenchmark kStages("stages", "The Tuning page with many stages, at two sizes", [] {
  return at_both_sizes(PageId::kTuning, [](Steps& steps, bool is_large) {
    time_table(steps, is_large ? 700 : 70, 16, 1);
  });
});
const WindowBenchmark kCohort("cohort", "The Tuning page with many scans, at two sizes", [] {
  return at_both_sizes(PageId::kTuning, [](Steps& steps, bool is_large) {
    time_table(steps, 30, is_large ? 1000 : 100, is_large ? 100 : 10);
  });
});
const WindowBenchmark kLesson("lesson", "A lesson, at two sizes",
                              [] { return at_both_sizes(PageId::kLessons, time_lesson); });
const WindowBenchmark kNodes("nodes", "A run's timeline, map and nodes, at two sizes",
                             [] { return at_both_sizes(PageId::kTimeline, time_nodes); });
const WindowBenchmark kTrace("trace", "A network trace, at two sizes",
                             [] { return at_both_sizes(PageId::kNetwork, time_trace); });

}  // namespace
}  // namespace gantry::bench
