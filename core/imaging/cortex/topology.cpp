#include "core/imaging/cortex/topology.h"

#include <algorithm>
#include <array>
#include <deque>
#include <vector>

namespace gantry::imaging {
namespace {

/// The 3 x 3 x 3 voxels around one, with bit x + 3y + 9z for each.
using Cube = std::uint32_t;
constexpr Cube kCentre = 1U << 13;
constexpr Cube kWhole = (1U << 27) - 1;

constexpr Cube along_x(Cube set) { return set | (set & 0333333333) << 1 | (set & 0666666666) >> 1; }
constexpr Cube along_y(Cube set) { return set | (set & 0077077077) << 3 | (set & 0770770770) >> 3; }
constexpr Cube along_z(Cube set) { return (set | set << 9 | set >> 9) & kWhole; }
constexpr Cube by_faces(Cube set) { return along_x(set) | along_y(set) | along_z(set); }
constexpr Cube by_edges(Cube set) {
  return along_x(along_y(set) | along_z(set)) | along_y(along_z(set));
}

/// Whether the voxels of `set` within `steps` of the centre are one piece.
template <Cube (*Spread)(Cube)>
bool is_one_piece(Cube set, int steps) {
  Cube near = kCentre;
  for (int step = 0; step < steps; ++step) near = Spread(near) & set;
  Cube piece = near & -near;
  for (Cube before = 0; piece != before;) {
    before = piece;
    piece = Spread(piece) & near;
  }
  return near != 0 && piece == near;
}

bool is_simple(Cube set) {
  return is_one_piece<by_edges>(set & ~kCentre, 2) &&
         is_one_piece<by_faces>(~set & kWhole & ~kCentre, 3);
}

using VoxelList = std::vector<int>;

std::array<int, 27> steps_around(Extent extent) {
  std::array<int, 27> steps{};
  for (int k = 0; k < 27; ++k) steps[k] = extent.index(k % 3 - 1, k / 3 % 3 - 1, k / 9 - 1);
  return steps;
}

/// A set that gains voxels, the deepest first, or loses them, the shallowest first.
class Front {
 public:
  Front(const Volume<float>& depth, std::vector<std::uint8_t> start, bool gains)
      : set(std::move(start)),
        open(set.size()),
        depth_(depth.voxels),
        steps_(steps_around(depth.grid.extent)),
        gains_(gains) {}

  /// Changes all the open voxels that it can reach from `seeds`, closes them and returns them.
  VoxelList advance(const VoxelList& seeds) {
    VoxelList changed;
    for (const int seed : seeds) offer(seed);
    while (rank_ >= 0) {
      if (queues_[rank_].empty()) {
        --rank_;
        continue;
      }
      const int voxel = queues_[rank_].front();
      queues_[rank_].pop_front();
      open[voxel] = 1;
      Cube cube = 0;
      for (int k = 0; k < 27; ++k) cube |= Cube{set[voxel + steps_[k]]} << k;
      if (!is_simple(cube)) continue;
      set[voxel] = gains_;
      open[voxel] = 0;
      changed.push_back(voxel);
      for (const int step : steps_) offer(voxel + step);
    }
    return changed;
  }

  std::vector<std::uint8_t> set;
  std::vector<std::uint8_t> open;  ///< 1 for a voxel that may change. None is on the border.

 private:
  static constexpr int kRanks = 64;

  void offer(int voxel) {
    if (open[voxel] == 0) return;
    open[voxel] = 0;
    const int level = std::clamp(static_cast<int>(depth_[voxel] * kRanks), 0, kRanks - 1);
    const int rank = gains_ ? level : kRanks - 1 - level;
    queues_[rank].push_back(voxel);
    rank_ = std::max(rank_, rank);
  }

  const std::vector<float>& depth_;
  std::array<int, 27> steps_;
  bool gains_;
  std::array<std::deque<int>, kRanks> queues_;
  int rank_ = -1;
};

/// Takes the piece that holds `seed` out of `set`, where `joins` says which neighbours count.
VoxelList take_piece(std::vector<std::uint8_t>& set, Extent extent, int seed, Cube joins) {
  std::vector<int> steps;
  for (int k = 0; const int step : steps_around(extent)) {
    if ((joins >> k++ & 1) != 0) steps.push_back(step);
  }
  VoxelList piece{seed};
  set[seed] = 0;
  for (std::size_t next = 0; next < piece.size(); ++next) {
    for (const int step : steps) {
      const int voxel = piece[next] + step;
      if (set[voxel] != 0) set[voxel] = 0, piece.push_back(voxel);
    }
  }
  return piece;
}

/// 1 for the voxels that are at least `margin` from the border.
std::vector<std::uint8_t> inner_box(Extent extent, int margin) {
  std::vector<std::uint8_t> box(extent.count());
  for (int z = margin; z < extent.z - margin; ++z) {
    for (int y = margin; y < extent.y - margin; ++y) {
      std::fill_n(&box[extent.index(margin, y, z)], extent.x - 2 * margin, 1);
    }
  }
  return box;
}

}  // namespace

Volume<std::uint8_t> as_ball(const Volume<float>& score, const Volume<float>& depth) {
  const Extent extent = score.grid.extent;
  const int count = static_cast<int>(extent.count());
  const int corner = static_cast<int>(extent.index(1, 1, 1));
  Front hull(depth, inner_box(extent, 1), false);
  Front ball(depth, std::vector<std::uint8_t>(count), true);

  // The ball may take all that cannot be reached from outside.
  const std::vector<std::uint8_t> allowed = inner_box(extent, 2);
  std::vector<std::uint8_t> unwanted = hull.set;
  for (int i = 0; i < count; ++i) unwanted[i] &= allowed[i] == 0 || score.voxels[i] <= 0;
  ball.open = hull.set;
  for (const int voxel : take_piece(unwanted, extent, corner, by_faces(kCentre))) {
    ball.open[voxel] = 0;
    hull.open[voxel] = 1;
  }
  hull.advance({corner});

  // The largest piece, since a small one may be as deep.
  VoxelList body{static_cast<int>(extent.index(2, 2, 2))};
  std::vector<std::uint8_t> pieces = ball.open;
  for (int i = 0; i < count; ++i) {
    if (pieces[i] == 0) continue;
    VoxelList piece = take_piece(pieces, extent, i, by_edges(kCentre));
    if (piece.size() >= body.size()) body = std::move(piece);
  }
  const int seed = std::ranges::max(body, {}, [&](int voxel) { return depth.voxels[voxel]; });
  ball.set[seed] = 1;
  ball.open[seed] = 0;
  VoxelList around;
  for (const int step : steps_around(extent)) around.push_back(seed + step);
  ball.advance(around);

  // What the hull could not lose are plugs. With one, the ball can take back what it cut.
  for (int i = 0; i < count; ++i) {
    if (hull.open[i] == 0) continue;
    const VoxelList plug = take_piece(hull.open, extent, i, kWhole);
    for (const int voxel : plug) ball.open[voxel] = ball.set[voxel] == 0;
    const VoxelList gained = ball.advance(plug);
    float worth = 0;
    for (const int voxel : gained) worth += score.voxels[voxel];
    if (worth <= 0) {
      for (const int voxel : gained) ball.set[voxel] = 0, ball.open[voxel] = 1;
    }
    for (const int voxel : plug) ball.open[voxel] = 0;
  }
  return {score.grid, std::move(ball.set)};
}

}  // namespace gantry::imaging
