// What a run does with results that it does not make itself: a cortex beside the volumes that it
// makes, and a FreeSurfer subject that is finished.
#pragma once

#include "core/run/recipe.h"
#include "core/run/results.h"

namespace gantry {

/// Whether the scan has a report with the cortex, which has all that this stage's would.
bool has_fuller_report(const Recipe& recipe, int stage, const Results& results, Marks& marks);

/// Copies the cortex to the folder of a task that makes the report again, which so keeps that page.
void show_cortex(const Results& results, const std::filesystem::path& folder);

/// Before the `missing` stages run: removes the cortex if they replace the labels that it came
/// from.
void withdraw_stale_cortex(const Recipe& recipe, const std::vector<bool>& missing,
                           const Results& results, Marks& marks);

/// Throws `Error` if the `missing` stages would replace a finished subject, and so any edits to it.
void check_subject(const Recipe& recipe, const std::vector<bool>& missing, const Results& results,
                   Marks& marks);

}  // namespace gantry
