// What `run`, `demo`, `retry` and `resume` have in common.
#pragma once

#include <atomic>
#include <vector>

#include "app/cli/command.h"
#include "app/host/setup.h"

namespace gantry::cli {

/// Set by SIGINT, SIGTERM and SIGHUP, after `catch_interruptions`.
extern std::atomic<bool> interrupted;
/// A second signal ends the program at once, and the kernel then ends its tasks.
void catch_interruptions();

using host::RunRequest;

/// All of `run`'s but the inputs, the output folder and the workflow.
void add_run_options(std::vector<Option>& options, RunRequest& request);

// These show the progress, print a summary and give the exit code.

int start_run(const RunRequest& request);
/// Takes up the scans of `run` that are in these states, with `run`'s settings and any of `limits`.
int continue_run(const Home& home, Store& store, Run run, const Limits& limits,
                 const std::vector<ScanState>& states);

}  // namespace gantry::cli
