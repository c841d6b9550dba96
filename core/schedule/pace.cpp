#include "core/schedule/pace.h"

#include <algorithm>
#include <cmath>

#include "core/base/squared.h"

namespace gantry {
namespace {

// Estimates must spread by about this share of their mean before they tell a slope.
constexpr double kLeastPaceSpread = 0.1;
// How far a stage's estimate is taken to be off before anything is measured, and how much one
// task is taken to differ from the next before two are.
constexpr double kDoubtOfEstimates = 0.3, kFirstScatter = 0.15;
// No correction takes a task below this share of its estimate, as a steep line could.
constexpr double kLeastShare = 1e-3;

}  // namespace

void Pace::note(int kind, Duration estimated, Duration actual) {
  if (estimated <= Duration::zero()) return;
  const double x = estimated.count(), y = actual.count();
  estimated_ += x;
  actual_ += y;
  if (kind >= std::ssize(lines_)) lines_.resize(kind + 1);
  Line& line = lines_[kind];
  line = {line.count + 1,  line.x + x,      line.y + y,
          line.xx + x * x, line.xy + x * y, line.yy + y * y};
  if (line.x == line.y && line.xx == line.xy) return;

  const double mean_x = line.x / line.count, mean_y = line.y / line.count;
  const double xx = line.xx - line.x * mean_x, xy = line.xy - line.x * mean_y;
  const double ridge = squared(kLeastPaceSpread * mean_x);
  const double slope = std::max(0.0, (xy + ridge * mean_y / mean_x) / (xx + ridge));
  const double residue = line.yy - line.y * mean_y - 2 * slope * xy + squared(slope) * xx;
  const double scatter =
      (std::max(0.0, residue) / squared(std::max(1.0, mean_y)) + squared(kFirstScatter)) /
      line.count;
  const double trust = line.count / (line.count + scatter / squared(kDoubtOfEstimates));
  line.offset = trust * (mean_y - slope * mean_x);
  line.slope = trust * slope + 1 - trust;
}

Duration Pace::expect(int kind, Duration estimated) const {
  const double x = estimated.count();
  const double y = has_seen(kind)   ? lines_[kind].offset + lines_[kind].slope * x
                   : estimated_ > 0 ? x * (actual_ / estimated_)
                                    : x;
  return Duration(std::llround(std::max(y, x * kLeastShare)));
}

}  // namespace gantry
