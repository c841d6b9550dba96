#pragma once

#include <optional>
#include <vector>

#include "core/tuning/host.h"
#include "core/tuning/shelf.h"
#include "views/tuning/draft.h"

class QWidget;

namespace gantry::views {

/// Asks which scans to run, and where. Gives a trial with only those filled in. Of `runs`, the
/// first is proposed. The sample scans are offered for a workflow of built-in stages.
std::optional<tuning::Trial> ask_for_trial(QWidget* parent,
                                           const std::vector<tuning::PastRun>& runs,
                                           const Draft& draft);

}  // namespace gantry::views
