// Three stages for the engine's tests. A scan is a text file of a volume and a word, which may tell
// a stage to misbehave. Each task adds a line to `journal`, beside its input.
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <fstream>
#include <vector>

#include "core/base/error.h"
#include "core/run/worker.h"

namespace gantry {
namespace {

void run(const WorkerTask& task) {
  if (task.stage == "read") std::filesystem::copy_file(task.input, task.folder / "scan.raw");
  std::string volume, word;
  std::ifstream(task.folder / "scan.raw") >> volume >> word;
  if (std::filesystem::exists(task.folder / "mri")) {
    for (const char* name : {"mri/aseg.mgz", "mri/aseg.auto.mgz"})
      std::ofstream(task.folder / name) << volume;
  }
  std::ifstream(task.folder / "correction.mgz") >> volume;
  struct stat raw{};
  stat((task.folder / "scan.raw").c_str(), &raw);
  std::ofstream(task.input.parent_path() / "journal", std::ios::app)
      << fmt::format("{} {} {} {} [{}] {} {}\n", task.stage, task.id, getpid(), task.threads,
                     std::getenv("CUDA_VISIBLE_DEVICES"), task.gpu_memory.count, raw.st_ino);
  fmt::print("{} of {}\n", task.stage, task.id);

  if (task.stage == "read" && word == "hoard") {
    static std::vector<char> hoard;
    hoard.assign(mebibytes(64).count, 1);
  } else if (task.stage == "measure") {
    if (word == "greedy" && task.gpu) throw Error("CUDA could not allocate memory: out of memory.");
    if (word == "hang") pause();
    if (word == "crash") std::raise(SIGKILL);
    std::ofstream(task.folder / "stats/volumes.json") << fmt::format(
        R"({{"flags": [{{"name": "tiny"}}], "volumes_mm3": {{"Z": {}, "A": null}}}})", volume);
  } else if (task.stage == "cortex") {
    std::ofstream(task.folder / "stats/cortex.json") << R"({"figures": {"lh_thickness": 2.718}})";
    std::filesystem::create_directory(task.folder / "surf");
  } else if (task.stage == "check") {
    if (std::filesystem::exists(task.input.string() + ".rejected")) {
      throw Error("The scan is not a head.");
    }
    for (const char* name : {"report.pdf", "report.txt", "copy.txt", "note.txt"}) {
      std::ofstream(task.folder / name) << volume;
    }
  }
}

}  // namespace
}  // namespace gantry

int main() { return gantry::serve_tasks(gantry::run); }
