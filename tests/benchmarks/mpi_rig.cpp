#include "tests/benchmarks/mpi_rig.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <csignal>
#include <ctime>
#include <fstream>

#include "core/base/error.h"
#include "core/base/resources.h"
#include "core/base/svg.h"
#include "core/model/timeline_axis.h"
#include "remote/stream/meter.h"
#include "tests/benchmarks/cores.h"
#include "tests/support/mpi_programs.h"

namespace gantry::bench {
namespace {
namespace fs = std::filesystem;
using namespace std::chrono_literals;

/// Takes a quarter of a core and no more. Linux may share a core out by session, so a plain loop
/// would leave more to one launcher than to another. With a session of its own it gets its due.
[[noreturn]] void take_a_quarter() {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  setsid();
  for (const Moment start = remote::now();;) {
    if (4 * Duration(std::clock()) > remote::since(start)) std::this_thread::sleep_for(3ms);
  }
}

class Hogs {
 public:
  Hogs(OtherLoad load, std::array<int, 2> cores) {
    for (int i = 0; i < load.quarters; ++i) {
      const int process = fork();
      if (process < 0) break;
      if (process == 0) take_a_quarter();
      pin(processes_.emplace_back(process), {cores[1]});
    }
    if (load.stay == Duration::zero()) return;
    mover_ = std::jthread([=, this](const std::stop_token& stop) {
      for (int turn = 1; !stop.stop_requested(); std::this_thread::sleep_for(20ms)) {
        if (remote::since(start_) < turn * load.stay) continue;
        ++turn;
        for (const int process : processes_) pin(process, {cores.at(turn % 2)});
      }
    });
  }
  ~Hogs() { stop(); }

  /// Gives the share of one core that they have had.
  double stop() {
    const Duration time = remote::since(start_);
    mover_ = {};
    for (const int process : processes_) kill(process, SIGKILL);
    Duration used{};
    for (const int process : std::exchange(processes_, {})) {
      rusage usage{};
      wait4(process, nullptr, 0, &usage);
      for (const timeval& part : {usage.ru_utime, usage.ru_stime})
        used += std::chrono::seconds(part.tv_sec) + Duration(part.tv_usec);
    }
    return to_seconds(used) / to_seconds(time);
  }

 private:
  Moment start_ = remote::now();
  std::vector<int> processes_;
  std::jthread mover_;
};

}  // namespace

MpiRig::MpiRig()
    : cores_(two_cores()),
      environment_(current_environment()),
      gantry_{program_folder() / "gantry"} {
  pin(0, {cores_[0], cores_[1]});
  environment_["GANTRY_HOME"] = folder / "home";
  environment_["DOWN"] = down();
  environment_["GANTRY_SSH"] = fmt::format(R"(test ! -e "$DOWN" && taskset -c {} sh #)", cores_[1]);
}

std::string MpiRig::example(const std::string& name) const {
  const fs::path source = resource_folder() / "examples/mpi" / (name + ".c");
  if (!exists(folder / name)) measure({"mpicc", "-O2", source, "-o", folder / name, "-lm"});
  return folder / name;
}

void MpiRig::split_into_nodes() {
  measure({gantry_[0], "node", "add", "far", "ssh://far?folder=" + (folder / "far").string()},
          environment_);
  gantry_.insert(gantry_.begin(), {"taskset", "-c", std::to_string(cores_[0])});
  nodes_ = {"--node", "local", "--node", "far"};
}

MpiRun MpiRig::open_mpi(int ranks, const Words& program, OtherLoad load) const {
  // Open MPI's own binding would go by the machine's cores, and not by the two that are ours.
  Words bound{"sh", "-c",
              fmt::format(R"(exec taskset -c $((OMPI_COMM_WORLD_RANK ? {} : {})) "$@")", cores_[1],
                          cores_[0]),
              "sh"};
  bound.insert(bound.end(), program.begin(), program.end());
  Words command = testing::under_mpirun(ranks, bound);
  // With a core for each process, its default is to spin.
  *(std::ranges::find(command, "mpi_yield_when_idle") + 1) = "0";
  return run(command, load, {});
}

MpiRun MpiRig::gantry(Words options, const Words& program, OtherLoad load,
                      const std::function<void(int, const std::stop_token&)>& meanwhile) const {
  Words command = gantry_;
  for (const Words& part : {{"mpirun"}, nodes_, std::move(options), {"--"}, program})
    command.insert(command.end(), part.begin(), part.end());
  MpiRun result = run(command, load, meanwhile);
  replace_text(folder / "timeline", measure({gantry_.back(), "timeline"}, environment_).output);
  result.timeline = read_timeline(folder / "timeline");
  return result;
}

MpiRun MpiRig::run(const Words& command, OtherLoad load,
                   const std::function<void(int, const std::stop_token&)>& meanwhile) const {
  const TemporaryFolder scratch;
  const Descriptor output = open_file(scratch / "output", O_WRONLY | O_CREAT);
  Hogs hogs(load, cores_);
  const Moment start = remote::now();
  Process process({.arguments = command,
                   .environment = environment_,
                   .folder = folder.path(),
                   .log = scratch / "errors",
                   .output = output.get()});
  std::jthread beside;
  if (meanwhile) beside = std::jthread([&](const auto& stop) { meanwhile(process.group(), stop); });
  const Exit exit = process.wait();
  const MpiRun result{
      to_seconds(remote::since(start)), read_text(scratch / "output"), {}, hogs.stop()};
  if (!exit.ok())
    throw Error("{} {}:\n{}", command[0], exit.describe(), read_text(scratch / "errors"));
  return result;
}

std::vector<int> descendants_named(int process, const std::string& name) {
  std::vector<int> found;
  for (const int id : family_of(process)) {
    std::string own;
    std::getline(std::ifstream(fmt::format("/proc/{}/comm", id)), own);
    if (own == name) found.push_back(id);
  }
  return found;
}

void plot_times(const fs::path& path, const std::string& title, const std::string& axis,
                const Words& labels, const std::vector<Curve>& curves) {
  // In pixels.
  constexpr double kWidth = 880, kHeight = 420, kLeft = 64, kRight = 620, kTop = 56, kBottom = 360;
  constexpr double kInset = 28, kLine = 22, kHeadroom = 1.1;
  constexpr int kTicks = 7;
  double most = 0;
  for (const Curve& curve : curves)
    most = std::max(most, kHeadroom * std::ranges::max(curve.seconds));
  const auto x_of = [&](std::size_t i) {
    return std::lerp(kLeft + kInset, kRight - kInset, i / (labels.size() - 1.0));
  };
  const auto y_of = [&](double seconds) { return std::lerp(kBottom, kTop, seconds / most); };
  Svg svg;
  svg.text(kLeft, 30, title, R"(font-size="18" font-weight="bold")");
  const auto top = std::chrono::round<Duration>(most * 1s);
  for (const auto& [time, label] : ticks_between({}, top, top / kTicks)) {
    const double y = y_of(to_seconds(time));
    svg.add(R"(<path d="M{} {:.1f}H{}" stroke="black" opacity="0.1"/>)", kLeft, y, kRight);
    svg.text(kLeft - 8, y + 4, label, R"(text-anchor="end")");
  }
  for (std::size_t i = 0; i < labels.size(); ++i)
    svg.text(x_of(i), kBottom + 19, labels[i], R"(text-anchor="middle")");
  svg.text((kLeft + kRight) / 2, kBottom + 44, axis, R"(text-anchor="middle")");
  for (int index = 0; const Curve& curve : curves) {
    const std::string colour = fmt::format("#{:06x}", stage_rgb(index + 2));
    const std::string style =
        fmt::format(R"(fill="none" stroke="{}" stroke-width="2.5" {})", colour,
                    curve.is_reference ? R"(stroke-dasharray="7 4")" : "");
    std::string points;
    for (std::size_t i = 0; i < labels.size(); ++i) {
      const double y = y_of(curve.seconds.at(curve.is_reference ? 0 : i));
      points += fmt::format("{:.1f},{:.1f} ", x_of(i), y);
      if (!curve.is_reference)
        svg.add(R"(<circle cx="{:.1f}" cy="{:.1f}" r="4" fill="{}"/>)", x_of(i), y, colour);
    }
    svg.add(R"(<polyline points="{}" {}/>)", points, style);
    const double y = kTop + kLine * ++index;
    svg.add(R"(<path d="M{} {}h30" {}/>)", kRight + 16, y - 4, style);
    svg.text(kRight + 54, y, curve.name);
  }
  replace_text(path, svg.document(kWidth, kHeight));
  fmt::print("Wrote {}\n", path.string());
}

}  // namespace gantry::bench
