#include "views/common/jobs.h"

#include "core/base/descriptor.h"
#include "views/common/widgets.h"

namespace gantry::views {

Jobs::~Jobs() {
  cancel();
  pool_.waitForDone();
}

void Jobs::run(GiveUp is_stale, Errand work, Fail fail) {
  ++pending_;
  pool_.start(
      [this, is_stale = std::move(is_stale), work = std::move(work), fail = std::move(fail)] {
        Step finish;
        try {
          if (!is_stale()) finish = work(is_stale);
        } catch (const std::exception& error) {
          finish = [fail, cause = to_qt(cause_of(error))] { fail(cause); };
        }
        QMetaObject::invokeMethod(
            &receiver_,
            [this, is_stale, finish = std::move(finish)]() mutable {
              --pending_;
              is_stale() ? discard(std::move(finish)) : finish();
            },
            Qt::QueuedConnection);
      });
}

}  // namespace gantry::views
