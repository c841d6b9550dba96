#include "views/review/verdict_panel.h"

#include <QDateTime>
#include <QGridLayout>
#include <QKeyEvent>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>

#include "views/common/icons.h"
#include "views/common/widgets.h"

namespace gantry::views {
namespace {

constexpr int kLongestName = 100, kLongestReason = 500;

QString local_time(const std::string& time) {
  return QDateTime::fromString(to_qt(time), Qt::ISODate)
      .toLocalTime()
      .toString("d MMM yyyy, HH:mm");
}

}  // namespace

VerdictPanel::VerdictPanel(Viewing& viewing, Session& session, QWidget& panes)
    : viewing_(viewing),
      session_(session),
      panes_(panes),
      verdict_(named(plain_label(), "verdict", "Verdict")),
      detail_(named(plain_label({}, "muted"), "verdict_detail", "About the verdict")),
      reviewer_(named(new QLineEdit, "reviewer", "Your name")),
      reason_(named(new QLineEdit, "reason", "Reason")),
      accept_(named(new QPushButton("Accept"), "accept", "Accept this scan")),
      reject_(named(new QPushButton(icon("cross"), "Reject"), "reject", "Reject this scan")),
      withdraw_(named(new QPushButton("Withdraw"), "withdraw", "Withdraw the verdict")) {
  set_role(this, "card");
  set_role(accept_, "primary");
  verdict_->setWordWrap(true);
  detail_->setWordWrap(true);
  reviewer_->setPlaceholderText("Your name");
  reviewer_->setToolTip("Your name, as the report will give it");
  reviewer_->setMaxLength(kLongestName);
  reason_->setPlaceholderText("Reason (needed to reject)");
  reason_->setMaxLength(kLongestReason);
  accept_->setToolTip("Accept (A)");
  reject_->setToolTip("Reject (X)");

  auto* grid = new QGridLayout(this);
  auto* heading = new QHBoxLayout;
  heading->addWidget(verdict_, 1);
  heading->addWidget(withdraw_);
  grid->addLayout(heading, 0, 0, 1, 2);
  grid->addWidget(detail_, 1, 0, 1, 2);
  grid->addWidget(reviewer_, 2, 0);
  grid->addWidget(reason_, 2, 1);
  grid->addWidget(reject_, 3, 0);
  grid->addWidget(accept_, 3, 1);
  grid->setColumnStretch(0, 2);
  grid->setColumnStretch(1, 3);

  connect(accept_, &QPushButton::clicked, this, [this] { judge(ReviewStatus::kAccepted); });
  connect(reject_, &QPushButton::clicked, this, [this] { judge(ReviewStatus::kRejected); });
  connect(withdraw_, &QPushButton::clicked, this, [this] { judge(ReviewStatus::kUnreviewed); });
  for (QLineEdit* field : {reviewer_, reason_}) {
    connect(field, &QLineEdit::returnPressed, this,
            [this] { waiting_ ? judge(*waiting_) : panes_.setFocus(); });
  }
  connect(&viewing, &Viewing::scans_changed, this, [this] {
    if (viewing_.scan()) return;
    reason_->clear();
    waiting_.reset();
  });
  connect(&viewing, &Viewing::changed, this, &VerdictPanel::refresh);
  connect(&session, &Session::writing_changed, this, &VerdictPanel::refresh);
  refresh();
}

QString VerdictPanel::reviewer() const { return reviewer_->text().trimmed(); }
void VerdictPanel::set_reviewer(const QString& name) { reviewer_->setText(name); }

void VerdictPanel::judge(ReviewStatus status) {
  if (!accept_->isEnabled()) return;
  const bool lacks_reason =
      status == ReviewStatus::kRejected && reason_->text().trimmed().isEmpty();
  waiting_.reset();
  if (reviewer().isEmpty() || lacks_reason) {
    waiting_ = status;
    (reviewer().isEmpty() ? reviewer_ : reason_)->setFocus();
  } else {
    session_.judge({status, reviewer().toStdString(), {}, reason_->text().toStdString()});
    reason_->clear();
    panes_.setFocus();
  }
  refresh();
}

void VerdictPanel::keyPressEvent(QKeyEvent* event) {
  if (event->key() != Qt::Key_Escape) return QFrame::keyPressEvent(event);
  waiting_.reset();
  panes_.setFocus();
  refresh();
}

void VerdictPanel::refresh() {
  const Shown* scan = viewing_.scan();
  const bool is_reviewable = scan && scan->result.is_reviewable;
  const Review review = is_reviewable ? scan->result.review : Review{};
  const bool is_edited = session_.has_unsaved_edits();
  const bool is_accepted = review.status == ReviewStatus::kAccepted;
  QString title = "Not reviewed", detail = to_qt(review.voided);
  const char* role = "heading";
  if (session_.is_saving()) {
    title = "Saving…";
  } else if (review.status != ReviewStatus::kUnreviewed && is_edited) {
    detail = QString("Saving your edits voids the %1 by %2.")
                 .arg(is_accepted ? "acceptance" : "rejection", to_qt(review.reviewer));
    title = "Edited since its review";
  } else if (review.status != ReviewStatus::kUnreviewed) {
    title = QString("%1 by %2, %3")
                .arg(is_accepted ? "Accepted" : "Rejected", to_qt(review.reviewer),
                     local_time(review.time));
    detail = to_qt(review.reason);
    role = is_accepted ? "good" : "bad";
  }
  if (waiting_)
    detail =
        reviewer().isEmpty() ? "Give your name, then press Enter." : "Say why, then press Enter.";

  verdict_->setText(title);
  set_role(verdict_, role);
  detail_->setText(detail);
  detail_->setVisible(!detail.isEmpty());
  withdraw_->setVisible(review.status != ReviewStatus::kUnreviewed && !is_edited &&
                        !session_.is_saving());
  accept_->setText(is_edited ? "Save and accept" : "Accept");
  for (QWidget* control : std::array<QWidget*, 3>{reason_, accept_, reject_})
    control->setEnabled(is_reviewable);
  if (scan) setVisible(is_reviewable);
}

}  // namespace gantry::views
