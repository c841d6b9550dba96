// Work off the window's thread, with its result taken on it.
#pragma once

#include <QObject>
#include <QString>
#include <QThreadPool>
#include <functional>
#include <memory>
#include <stop_token>
#include <type_traits>
#include <utility>

namespace gantry::views {

/// Frees `value` off the window's thread. For a large image or timeline that takes several frames.
template <class T>
void discard(T value) {
  QThreadPool::globalInstance()->start([value = std::move(value)] {});
}

/// Long work may take one. It turns true once the result is no longer wanted.
struct GiveUp : std::stop_token {
  bool operator()() const { return stop_requested(); }
};

/// Runs one piece of work at a time, in order. Its destructor waits for the work and drops the
/// results, so work may use the members that are declared before the `Jobs`.
class Jobs {
 public:
  /// Gets the cause when the work throws.
  using Fail = std::function<void(const QString&)>;

  Jobs() { pool_.setMaxThreadCount(1); }
  ~Jobs();

  /// Calls `take(work())`, unless a later `start` or `cancel` makes it stale. Stale work that has
  /// not begun never runs.
  template <class Work, class Take>
  void start(Work work, Take take, Fail fail) {
    cancel();
    run({latest_.get_token()}, joined(std::move(work), std::move(take)), std::move(fail));
  }

  /// The same for work that must not be lost, such as saving: it never goes stale.
  template <class Work, class Take>
  void enqueue(Work work, Take take, Fail fail) {
    run({}, joined(std::move(work), std::move(take)), std::move(fail));
  }

  void cancel() { std::exchange(latest_, {}).request_stop(); }
  bool is_busy() const { return pending_ > 0; }

 private:
  using Step = std::function<void()>;
  using Errand = std::function<Step(const GiveUp&)>;

  /// Gives a function that does the work and returns the step that takes its result.
  template <class Work, class Take>
  static Errand joined(Work work, Take take) {
    return [work = std::move(work), take = std::move(take)](const GiveUp& give_up) mutable -> Step {
      const auto call = [&] {
        if constexpr (std::is_invocable_v<Work&>) {
          return work();
        } else {
          return work(give_up);
        }
      };
      using Result = decltype(call());
      if constexpr (std::is_void_v<Result>) {
        call();
        return take;
      } else {
        return [take, result = std::make_shared<Result>(call())]() mutable {
          take(std::move(*result));
        };
      }
    };
  }

  void run(GiveUp is_stale, Errand work, Fail fail);

  std::stop_source latest_;
  int pending_ = 0;
  QObject receiver_;
  QThreadPool pool_;
};

}  // namespace gantry::views
