#include "core/review/editor.h"

#include <gmock/gmock.h>

#include <random>

#include "tests/review/example.h"
#include "tests/scans/alter.h"

namespace gantry::testing {
namespace {
using review::Labels;

std::shared_ptr<const Labels> blank(const imaging::Grid& grid) {
  return std::make_shared<Labels>(imaging::make_volume<review::Label>(grid));
}

TEST(Brush, PaintsTheVoxelsOfOneSliceWithinItsRadius) {
  // The lattice points within 0.5, 1.5, 2.5 and 5.5 of the origin (Gauss's circle problem).
  for (const auto& [radius, count] : {std::pair{0.5F, 1}, {1.5F, 9}, {2.5F, 21}, {5.5F, 97}}) {
    review::Editor editor(blank(kExampleGrid));
    editor.paint({{}, {}, {0, 0, 1}, radius, 17});
    EXPECT_EQ(std::ranges::count(editor.labels().voxels, 17), count);
  }
}

TEST(Brush, ACopyThatComesAfterTheFirstStrokeDoesNotUndoIt) {
  const auto opened = blank(kExampleGrid);
  review::Editor editor(opened);
  editor.paint({{}, {}, {0, 0, 1}, 0.5F, 17});
  editor.take_copy(*opened);
  EXPECT_EQ(std::ranges::count(editor.labels().voxels, 17), 1);
}

TEST(Brush, LeavesNoGapInAFastStrokeAndStopsAtTheImagesEdge) {
  review::Editor editor(blank(kExampleGrid));
  editor.paint({{-100, 0, 0}, {100, 0, 0}, {0, 1, 0}, 0.5F, 17});
  EXPECT_EQ(editor.gains().at(17), 64);
}

TEST(Brush, AnyHistoryOnAnObliqueGridKeepsItsCountsAndUndoesToTheStart) {
  std::mt19937 random(7);
  std::uniform_real_distribution<float> uniform(-12, 12);
  const imaging::Affine box{{1, 0, 0}, {0, 1.2F, 0}, {0, 0, 2}, {-12, -14, -12}};
  const auto opened = blank({{24, 24, 12}, rotation({20, 35, 10}) * box});
  review::Editor editor(opened);
  for (int step = 0; step < 200; ++step) {
    const float z = uniform(random) / 2;
    const auto label = static_cast<review::Label>(random() % 4);
    if (const auto choice = random() % 5; choice < 2) {
      choice == 0 ? editor.undo() : editor.redo();
    } else {
      editor.paint({{uniform(random), uniform(random), z},
                    {uniform(random), uniform(random), z},
                    {0, 0, 1},
                    3,
                    label});
      editor.end_stroke();
    }
    for (const auto& [counted, gain] : editor.gains()) {
      ASSERT_EQ(std::ranges::count(editor.labels().voxels, counted) -
                    std::ranges::count(opened->voxels, counted),
                gain);
    }
    ASSERT_EQ(editor.snapshot()()->voxels, editor.labels().voxels);
  }
  EXPECT_NE(editor.labels().voxels, opened->voxels);
  while (editor.can_undo()) editor.undo();
  EXPECT_EQ(editor.labels().voxels, opened->voxels);
  EXPECT_EQ(editor.state(), 0);
}

TEST(LabelNames, AreFreeSurfersOnlyInFreeSurfersImages) {
  std::map<review::Label, review::Region> counting_from_one;
  for (review::Label label = 1; label <= 116; ++label) counting_from_one[label];
  EXPECT_FALSE(review::has_freesurfer_numbers(counting_from_one));
  EXPECT_FALSE(review::has_freesurfer_numbers({{1, {}}, {2, {}}, {3, {}}}));
  EXPECT_EQ(review::name_of(2, false).full(), "Label 2");
  EXPECT_EQ(review::name_of(53, true).full(), "Right hippocampus");
  EXPECT_EQ(review::name_of(1024, true).full(), "Left precentral cortex");
  EXPECT_EQ(review::name_of(4035, true).full(), "Right insula white matter");
  EXPECT_EQ(review::name_of(12175, true).full(), "Label 12175");
}

}  // namespace
}  // namespace gantry::testing
