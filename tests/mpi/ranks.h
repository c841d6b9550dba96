// Runs the test programs on a host of ranks, and under Open MPI.
#pragma once

#include <gtest/gtest.h>

#include "core/base/temporary_folder.h"
#include "remote/mpi/host/host.h"

namespace gantry::mpi {

struct Outcome {
  std::string out, err;
  int code = 0;
  std::string failure;  ///< Or the deadlock.
  std::vector<Event> events;

  template <class Kind>
  std::vector<Kind> all() const {
    std::vector<Kind> found;
    for (const Event& event : events) {
      if (const auto* one = std::get_if<Kind>(&event)) found.push_back(*one);
    }
    return found;
  }
  void add(const Event& event);
};

class Ranks : public ::testing::Test {
 protected:
  void SetUp() override;

  /// The first word names a file of programs/, unless it is a path.
  Settings settings(int ranks, std::vector<std::string> command) const;

  /// Until the host has failed or is idle.
  static void follow(Host& host, Outcome& outcome);
  /// With all ranks on one host.
  static Outcome run(const Settings& settings, std::string_view input = "");
  Outcome run(int ranks, std::vector<std::string> command) const {
    return run(settings(ranks, std::move(command)));
  }
  Outcome run_open_mpi(int ranks, std::vector<std::string> command) const;

  TemporaryFolder folder;
};

std::filesystem::path library_folder();

}  // namespace gantry::mpi
