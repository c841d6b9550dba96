#include "core/imaging/formats/dicom_text.h"

#include <gtest/gtest.h>

namespace gantry::imaging {
namespace {

// The first two are the examples of DICOM PS3.5, annexes I.2 and H.3.2.

TEST(DicomText, ReadsAKoreanName) {
  EXPECT_EQ(from_dicom_text("Hong^Gildong=\033$)C\373\363^\033$)C\321\316\324\327="
                            "\033$)C\310\253^\033$)C\261\346\265\277",
                            "\\ISO 2022 IR 149"),
            "Hong^Gildong=洪^吉洞=홍^길동");
}

TEST(DicomText, ReadsKatakanaBesideKanji) {
  EXPECT_EQ(from_dicom_text("\324\317\300\336^\300\333\263=\033$B;3ED\033(J^\033$BB@O:\033(J",
                            "ISO 2022 IR 13\\ISO 2022 IR 87"),
            "ﾔﾏﾀﾞ^ﾀﾛｳ=山田^太郎");
}

TEST(DicomText, SwitchesSetsWithinAValue) {
  EXPECT_EQ(from_dicom_text("M\374ller \033-L\260\324\320", "ISO 2022 IR 100\\ISO 2022 IR 144"),
            "Müller Ада");
}

TEST(DicomText, TellsTermsThatStartAlikeApart) {
  EXPECT_EQ(from_dicom_text("\340", "ISO_IR 138"), "א");
  EXPECT_EQ(from_dicom_text("\261", "ISO_IR 13"), "ｱ");
}

TEST(DicomText, TakesUnstatedTextAsUtf8OrElseLatin1) {
  EXPECT_EQ(from_dicom_text("M\303\274ller", "ISO_IR 100"), "Müller");
  EXPECT_EQ(from_dicom_text("M\374ller\033[2J\033", ""), "Müller?[2J?");
}

}  // namespace
}  // namespace gantry::imaging
