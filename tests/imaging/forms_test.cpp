// The forms that try the algorithms hardest. `gantry bench forms` has them all, on a real head.
#include "tests/scans/forms.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>

#include "tests/scans/phantom.h"

namespace gantry::testing {
namespace {

const Form& form_named(std::string_view start) {
  const auto found =
      std::ranges::find_if(forms(), [&](const Form& form) { return form.name.starts_with(start); });
  return forms().at(found - forms().begin());
}

Outcome check(const Phantom& phantom, std::string_view name) {
  Outcome outcome = outcome_of(form_named(name).make(Head(phantom.image, phantom.labels)));
  EXPECT_TRUE(form_named(name).is_met_by(outcome))
      << name << ": " << outcome.refusal << ::testing::PrintToString(outcome.flags);
  return outcome;
}

TEST(Forms, VolumesStayWhenTheHeadIsTiltedOrStrippedOrTheAirIsNoisy) {
  const Phantom phantom = make_phantom();
  const Outcome clean = outcome_of(phantom.image);
  for (const char* form : {"Tilted", "Noise filling"}) {
    const Outcome outcome = check(phantom, form);
    for (const auto& [name, most] : {std::pair{"Left-Hippocampus", 0.02},
                                     {"Right-Hippocampus", 0.02},
                                     {"BrainSegVol", 0.01},
                                     {"EstimatedTotalIntraCranialVol", 0.02}}) {
      EXPECT_NEAR(outcome.mm3.at(name) / clean.mm3.at(name), 1, most) << form << ", " << name;
    }
  }
  const Outcome stripped = check(phantom, "Stripped");
  for (const char* name : {"Left-Hippocampus", "Right-Hippocampus", "BrainSegVol"}) {
    EXPECT_NEAR(stripped.mm3.at(name) / clean.mm3.at(name), 1, 0.02) << "Stripped, " << name;
  }
}

TEST(Forms, UnusualAnatomyIsMeasuredAndFlagged) {
  const Phantom phantom = make_phantom();
  Head truth(phantom.image, phantom.labels);
  std::ranges::transform(phantom.labels.voxels, truth.image.voxels.begin(),
                         [](float label) { return label == 4; });
  for (const char* form : {"Large ventricles", "A 0.8 L brain"}) {
    const Scan ventricle = form_named(form).make(truth);
    const double mm3 = std::accumulate(ventricle.voxels.begin(), ventricle.voxels.end(), 0.0);
    EXPECT_NEAR(check(phantom, form).mm3.at("Left-Lateral-Ventricle"), mm3, 0.15 * mm3) << form;
  }
}

TEST(Forms, OtherContrastsAndOtherThingsAreRefused) {
  const Phantom phantom = make_phantom();
  for (const char* form : {"T2", "CT", "Knee"}) check(phantom, form);
}

}  // namespace
}  // namespace gantry::testing
