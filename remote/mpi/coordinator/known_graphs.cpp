#include "remote/mpi/coordinator/known_graphs.h"

#include <fmt/format.h>

#include <map>

#include "core/base/descriptor.h"
#include "core/run/identity.h"

namespace gantry::mpi {
namespace {
namespace fs = std::filesystem;

constexpr std::size_t kMostKept = 64;

}  // namespace

KnownGraph::KnownGraph(const fs::path& folder, const fs::path& program,
                       const std::vector<std::string>& arguments, int ranks)
    : ranks_(ranks) {
  std::string command = fmt::format("{} {}", hash_of_file(program), ranks);
  for (std::size_t i = 1; i < arguments.size(); ++i) command += '\0' + arguments[i];
  file_ = folder / (hash_of(command) + ".csv");
}

std::optional<Graph> KnownGraph::read() const try {
  return read_graph(file_, ranks_);
} catch (const std::exception&) {
  return {};
}

void KnownGraph::keep(const Graph& graph) const try {
  make_private_folders(file_.parent_path());
  replace_text(file_, to_csv(graph));
  std::multimap<fs::file_time_type, fs::path> files;
  for (const auto& entry : fs::directory_iterator(file_.parent_path()))
    files.emplace(entry.last_write_time(), entry);
  while (files.size() > kMostKept) remove(files.extract(files.begin()).mapped());
} catch (const std::exception&) {
  return;
}

}  // namespace gantry::mpi
