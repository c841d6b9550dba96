// Each command of the command line, on an input of a usual size and on one ten times as large.
#include <fmt/format.h>

#include <functional>
#include <future>
#include <sstream>

#include "core/base/error.h"
#include "core/base/resources.h"
#include "core/base/units.h"
#include "tests/benchmarks/benchmarks.h"
#include "tests/benchmarks/command_inputs.h"
#include "tests/benchmarks/measure.h"

namespace gantry::bench {
namespace {
namespace fs = std::filesystem;

/// A folder with its own state, in which commands are typed one after another.
class Desk {
 public:
  /// `@` stands for the folder, and `@*` for the inputs that `write_inputs` made last.
  Cost type(const std::string& line, int code = 0) const {
    std::vector<std::string> command{program_folder() / "gantry"};
    std::istringstream words(line);
    for (std::string word; words >> word;) {
      if (word == "@*") {
        command.insert(command.end(), inputs_.begin(), inputs_.end());
        continue;
      }
      if (const auto at = word.find('@'); at != word.npos) word.replace(at, 1, folder / "");
      command.push_back(word);
    }
    return measure(command, {{"GANTRY_HOME", folder / "home"}, {"GANTRY_SSH", "sh #"}}, code);
  }
  void write(const std::string& name, const std::string& text) const {
    replace_text(folder / name, text);
  }
  void write_inputs(int count) {
    fs::create_directory(folder / "in");
    inputs_.clear();
    for (int i = 0; i < count; ++i)
      replace_text(inputs_.emplace_back(folder / "in" / std::to_string(i)), std::string(i, 'x'));
  }

  TemporaryFolder folder;
  std::future<Cost> background;

 private:
  Paths inputs_;
};

struct Timed {
  std::string name, unit;
  int usual = 0;     ///< Without a size, the command is timed once.
  std::string line;  ///< `{}` is the size.
  std::function<void(Desk&, int size)> prepare{};
  int code = 0;
};

auto writing(const std::string& name, std::string (*text)(int)) {
  return [=](Desk& desk, int size) { desk.write(name, text(size)); };
}

std::string many_files_workflow(int files) {
  return fmt::format(
      "[[stage]]\nname = 'split'\noutputs = ['parts']\n"
      "command = ['sh', '-c', 'mkdir parts && seq {} | split -l 1 -a 4 - parts/']\n",
      files);
}

/// Its tasks wait for the file `open`, and then fail for an empty input.
constexpr std::string_view kGatedWorkflow = R"([[stage]]
name = 'gate'
command = ['sh', '-c', 'test -e "$0/open" || sleep 600; test -s "$1"', '{workflow_dir}', '{input}']
)";

std::vector<Timed> runs() {
  const auto start_gated = [](Desk& desk, int) {
    desk.write("gated.toml", std::string(kGatedWorkflow));
    auto& gated = desk.background;
    gated = std::async([&] { return desk.type("run @* -o @gated --workflow @gated.toml", 1); });
    while (desk.type("status").output.find("gate:") == std::string::npos) {
      if (gated.wait_for(std::chrono::milliseconds(50)) == std::future_status::ready)
        throw Error("The run ended by itself: {}", gated.get().output);
    }
  };
  const auto write_cohort = [](Desk& desk, int scans) {
    desk.write_inputs(scans);
    desk.write("two.toml", chain_workflow(2));
  };
  const std::string run = "run @* -o @two --workflow @two.toml";
  std::vector<Timed> rows{{"`--version`", "", 0, "--version"},
                          {"`doctor`", "", 0, "doctor"},
                          {"`run`, two stages of `cp`", "scans", 100, run, write_cohort},
                          {"The same again", "scans", 100, run},
                          {"`status --all`", "scans", 100, "status --all"}};
  for (const std::string format : {"json", "perfetto", "svg"})
    rows.push_back({"`timeline` as " + format, "tasks", 200, "timeline 1 --format " + format});
  rows.insert(
      rows.end(),
      {{"`run`, a chain", "stages", 20, "run @in/1 -o @chain --workflow @chain.toml",
        writing("chain.toml", chain_workflow)},
       {"`run`, a folder of results", "files", 100, "run @in/1 -o @parts --workflow @parts.toml",
        writing("parts.toml", many_files_workflow)},
       {"`cancel`", "scans", 100, "cancel", start_gated},
       {"`resume`", "scans", 100, "resume",
        [](Desk& desk, int) {
          desk.background.get();
          desk.write("open", "");
        },
        1},
       {"`retry` of one scan", "scans", 100, "retry",
        [](Desk& desk, int) { desk.write("in/0", "mended"); }}});
  return rows;
}

/// Each scan is found, read and given its ID, and then refused for lack of memory.
std::vector<Timed> submissions() {
  const auto submit = [](const std::string& input) {
    return fmt::format("run @{0} -o @{0}-results --memory 1MiB", input);
  };
  const auto write_dicom = [](Desk& desk, int patients) {
    write_dicom_export(desk.folder / "dicom", patients);
    measure({"zip", "-qr0", desk.folder / "dicom.zip", desk.folder / "dicom"});
  };
  return {
      {"Submitting a DICOM folder", "series", 10, submit("dicom"), write_dicom, 1},
      {"Submitting BIDS", "scans", 100, submit("bids"),
       [](Desk& desk, int n) { desk.write("list.csv", write_bids(desk.folder / "bids", n)); }, 1},
      {"Submitting a list", "scans", 100, submit("list.csv"), {}, 1},
      {"Submitting a zip", "series", 10, submit("dicom.zip"), {}, 1}};
}

std::vector<Timed> simulations() {
  const std::string cohort =
      " @tangled.toml --cores 16 --memory 40GiB --gpu-memory 12GiB --instances {}";
  const std::string brief = " --seconds 0.1";
  std::vector<Timed> rows;
  for (const std::string policy : {"serial", "unrestricted", "inter-workflow", "batch", "auto",
                                   "fcfs", "shortest-first", "backfilling", "heft"}) {
    rows.push_back({"`plan`, 20 stages, " + policy, "scans", 100,
                    "plan" + cohort + brief + " --json --policy " + policy,
                    [](Desk& desk, int) { desk.write("tangled.toml", tangled_workflow(20)); }});
  }
  const auto write_lesson = [](Desk& desk, int tasks) {
    desk.write("lesson.toml",
               "title = 'T'\nexplanation = 'E'\nquestion = 'Q'\nanswer = 'A'\n"
               "policies = ['fcfs', 'batch', 'auto']\nnode = [{cores = 4, gpus = ['8GiB']}]\n" +
                   tangled_workflow(tasks));
  };
  const std::string replay = "traffic @random.vef --topology ";
  rows.insert(
      rows.end(),
      {{"`plan`, PSPLIB", "jobs", 120, "plan @p.sm" + brief, writing("p.sm", psplib_text)},
       {"`plan`, MPLIB", "projects", 10, "plan @m.txt" + brief, writing("m.txt", mplib_text)},
       {"`plan`, WfFormat", "tasks", 1000, "plan @w.json --cores 8" + brief,
        writing("w.json", wfformat_text)},
       {"`plan`, recon-all log", "stages", 60, "plan @r.log --instances 16" + brief,
        writing("r.log", recon_all_text)},
       {"`tune --seconds 0.5`", "scans", 16, "tune" + cohort + " --seconds 0.5 -o @tuned.csv"},
       {"`sweep`, four values", "scans", 16, "sweep" + cohort + " --over cores --values 4,8,16,32"},
       {"`lesson` as html", "tasks", 10, "lesson @lesson.toml --format html", write_lesson},
       {"`cost`", "round trips", 3000, "cost @record",
        [](Desk& desk, int n) { write_cuda_record(desk.folder / "record", n); }},
       {"`traffic`, random, on a switch", "messages", 10'000, replay + "switch",
        [](Desk& desk, int n) { write_random_trace(desk.folder / "random.vef", n); }},
       {"The same on `fat-tree:32,2`", "messages", 10'000, replay + "fat-tree:32,2"},
       {"On a switch, with `--power auto`", "messages", 10'000, replay + "switch --power auto"}});
  return rows;
}

std::vector<Timed> programs_and_nodes() {
  const auto build_heat = [](Desk& desk, int) {
    measure(
        {"mpicc", "-O2", resource_folder() / "examples/mpi/heat.c", "-o", desk.folder / "heat"});
  };
  const auto add_node = [](Desk& desk, int size) {
    desk.write_inputs(size);
    // The second desk has had no turn at the row that added it to the first.
    if (!exists(desk.folder / "far")) desk.type("node add far ssh://far?folder=@far");
  };
  return {{"`exec true`", "", 0, "exec -- true"},
          {"`mpirun`, 20 steps of `heat`", "ranks", 16, "mpirun -n {} -- @heat 320 20", build_heat},
          {"`node add`", "", 0, "node add far ssh://far?folder=@far"},
          {"`node test`", "", 0, "node test far"},
          {"`exec true` on a node", "files", 100, "exec --node far --file @in -- true", add_node},
          {"`run` on a node, two stages", "scans", 50,
           "run @* -o @far-two --workflow @two.toml --node far", add_node},
          {"`run` on a node, a folder of results", "files", 100,
           "run @in/1 -o @far-parts --workflow @parts.toml --node far"},
          {"`mpirun` on a node", "ranks", 16, "mpirun -n {} --node far -- @heat 320 20"},
          {"`timeline` of that, as vef", "ranks", 16, "timeline --format vef"},
          {"`node remove`", "", 0, "node remove far"},
          {"`status --all`, with a history", "runs", 1000, "status --all",
           [](Desk& desk, int n) { add_history(desk.folder / "home", n); }},
          {"`run` of one scan, with that history", "runs", 1000,
           "run @in/1 -o @last --workflow @two.toml"}};
}

}  // namespace

bool commands(const fs::path& /*unused*/) {
  constexpr int kTimes = 10;
  // Below this, a ratio of two times says little.
  constexpr double kNoticeable = 1, kMostGrowth = 2 * kTimes;
  // A shorter command ends before its memory has been sampled.
  constexpr double kSampled = 0.05;
  Desk usual, large;
  int steep = 0;
  fmt::print(
      "| Command | Usual size | Seconds | Ten times that | Memory then |\n|---|---|---|---|---|\n");
  for (const auto& rows : {runs(), submissions(), simulations(), programs_and_nodes()}) {
    for (const Timed& row : rows) {
      const auto time = [&](Desk& desk, int size) {
        if (row.prepare) row.prepare(desk, size);
        return desk.type(fmt::format(fmt::runtime(row.line), size), row.code);
      };
      const Cost first = time(usual, row.usual);
      if (row.usual == 0) {
        fmt::print("| {} | | {:.3f} | | |\n", row.name, first.seconds);
        continue;
      }
      const Cost second = time(large, kTimes * row.usual);
      fmt::print("| {} | {} {} | {:.2f} | {:.2f} | {} |\n", row.name, row.usual, row.unit,
                 first.seconds, second.seconds,
                 second.seconds < kSampled ? "" : format_size(second.memory));
      std::fflush(stdout);
      steep += second.seconds > std::max(kNoticeable, kMostGrowth * first.seconds) ? 1 : 0;
    }
  }
  return verdict(fmt::format("Commands that took over {1} s and over {2} times as long: {0}", steep,
                             kNoticeable, kMostGrowth),
                 "none", steep == 0);
}

}  // namespace gantry::bench
