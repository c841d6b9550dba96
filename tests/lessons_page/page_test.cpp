#include <QAction>
#include <QComboBox>
#include <QLabel>

#include "tests/support/workplace.h"
#include "tests/window/user.h"
#include "views/common/widgets.h"
#include "views/lessons/lessons_page.h"
#include "views/lessons/race_chart.h"

namespace gantry::testing {
namespace {

using namespace views;
using ::testing::HasSubstr;
using ::testing::Not;

class Lessons : public Workplace {
 protected:
  Lessons() {
    show(page);
    settle(page);
  }

  /// All the labels in a widget, or its own text.
  std::string text(const char* name) {
    QWidget& widget = find(page, name);
    if (auto* label = qobject_cast<QLabel*>(&widget)) return label->text().toStdString();
    QStringList texts;
    for (const QLabel* label : widget.findChildren<QLabel*>()) texts << label->text();
    return texts.join(' ').toStdString();
  }

  void keys(std::initializer_list<const char*> names) {
    for (const char* name : names) press(page, name);
  }

  void export_as(const char* action, const std::string& name) {
    save_next_as(folder / name);
    find<QAction>(page, action).trigger();
    settle(page);
  }

  LessonsPage page;
  RaceChart& chart = find<RaceChart>(page, "race");
};

TEST_F(Lessons, StepsForwardAndBackWithTheReasons) {
  EXPECT_EQ(find<QComboBox>(page, "lessons").count(), 10);
  EXPECT_EQ(text("time"), "Start");
  click(find(page, "next"));
  const std::string first = text("notes");
  EXPECT_THAT(first, HasSubstr("A starts: it is at the head of the line"));
  EXPECT_THAT(first, HasSubstr("C needs 1 core; none of 2 is free"));
  keys({"Right"});
  EXPECT_EQ(text("time"), "2 s");
  keys({"Left"});
  EXPECT_EQ(text("notes"), first);
  click(*chart.viewport(), QPoint(100, chart.figure().lanes[2].y + 10));
  EXPECT_THAT(text("notes"), HasSubstr("C starts: it heads a chain of 5 s"));
}

TEST_F(Lessons, PlaysToTheEndAndKeepsTheAnswerUntilAsked) {
  keys({"End", "Left", "Left", "Space"});
  EXPECT_TRUE(wait_until([&] { return text("time") == "7 s"; }));
  EXPECT_FALSE(find(page, "answer").isVisible());
  keys({"A"});
  EXPECT_TRUE(find(page, "answer").isVisible());
}

TEST_F(Lessons, AStudentPlacesTasksByMouseAndKeysAndIsScored) {
  click(find(page, "by_hand"));
  click(find(page, "move_1"));
  keys({"1", "1"});
  EXPECT_THAT(text("notes"), HasSubstr("7 s, 40% above the bound of 5 s. You tie with fcfs."));
  keys({"Ctrl+Z", "Ctrl+Z", "2", "1"});
  EXPECT_THAT(text("notes"), HasSubstr("5 s, at the bound"));
  keys({"Home", "3", "W", "1", "1"});
  EXPECT_THAT(text("notes"), HasSubstr("You are 3 s behind heft."));
  export_as("export_html", "mine.html");
  EXPECT_THAT(read("mine.html"), HasSubstr("<option>By hand</option>"));
}

TEST_F(Lessons, APresentationHasLargerType) {
  const QWidget& question = find(page, "question");
  const int usual = question.fontMetrics().height();
  keys({"F5"});
  EXPECT_GT(question.fontMetrics().height(), 1.4 * usual);
  EXPECT_FALSE(find(page, "lessons").isVisible());
  keys({"Esc"});
  EXPECT_EQ(question.fontMetrics().height(), usual);
}

TEST_F(Lessons, APresentationsChartKeepsThePagesHeightWhenTheAnswerShows) {
  const QWidget& chart = find(page, "race");
  const QSize usual = chart.size();
  keys({"F5", "A"});
  EXPECT_TRUE(wait_until([&] { return find(page, "answer").isVisible(); }));
  EXPECT_GT(chart.height(), 0.85 * page.height());
  keys({"A", "Esc"});
  settle(page);
  EXPECT_EQ(chart.size(), usual);
}

TEST_F(Lessons, ExportsTheStepThatIsShown) {
  keys({"Right"});
  export_as("export_svg", "step.svg");
  EXPECT_THAT(read("step.svg"), ::testing::AllOf(HasSubstr(">C<"), Not(HasSubstr("above"))));
  export_as("export_png", "step.png");
  const QImage picture(to_qt(folder / "step.png"));
  EXPECT_EQ(picture.width(), 2400);
  EXPECT_EQ(picture.pixelColor(0, 0), Qt::white);
  EXPECT_FALSE(picture.allGray());
}

TEST_F(Lessons, ATeacherMendsAFileAndReadsItAgain) {
  const std::string lesson =
      "title = '<b>Mine'\nexplanation = 'E'\nquestion = 'Q'\nanswer = 'A'\n"
      "stage = [{name = 'A'}]\nnode = [{cores = 1}]\ncheck = [{makespan = 2}]\n";
  write("my.toml", lesson + "policies = ['fifo']");
  page.open(folder / "my.toml");
  settle(page);
  EXPECT_THAT(page.problem().toStdString(), HasSubstr("my.toml:8: `fifo` is not a policy"));
  keys({"Right", "H"});
  write("my.toml", lesson + "policies = ['fcfs']");
  keys({"Ctrl+R"});
  settle(page);
  EXPECT_TRUE(page.problem().isEmpty());
  EXPECT_THAT(text("explanation"), HasSubstr("`makespan` is 1, not 2. <b>Mine"));
}

}  // namespace
}  // namespace gantry::testing
