// `gantry exec`. exec.cpp settles what is asked for, and exec_run.cpp sees it through in a lease.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/model/table.h"
#include "core/run/home.h"
#include "core/run/nodes.h"
#include "core/run/share.h"
#include "remote/exec/luggage.h"

namespace gantry::cli {

struct ExecOptions {
  std::vector<std::string> words, nodes;
  int gpus = 1;
  TableRow cells;
  std::optional<std::filesystem::path> table, record;
  bool forwards = false, moves = false, is_quiet = false, uses_tcp = false;
  std::vector<std::filesystem::path> files;
  Environment variables;
  std::optional<Duration> patience;
};

struct ExecPlan {
  ExecOptions request;
  Home home = Home::from_environment();
  std::vector<std::string> nodes{};  ///< That it may use.
  std::vector<KnownNode> known{};    ///< Those, without this machine.
  std::filesystem::path program{};   ///< Empty if only a node may have it.
  remote::Verdict verdict{};
  Wish wish{};

  std::string name() const { return std::filesystem::path(request.words[0]).filename(); }
  bool is_forwarded() const {
    return request.forwards || (!request.moves && verdict.can_be_forwarded);
  }
  /// Why it is forwarded or moved. Follows "since".
  std::string reason() const;
  remote::Luggage pack(const KnownNode& node) const;
};

/// Queues for its shares, runs it, and gives the exit code. A signal that ends the program ends
/// this process too.
int run_in_lease(const ExecPlan& plan);

}  // namespace gantry::cli
