// How a process that has a run stays with the state folder's engine, whichever process hosts it.
#pragma once

#include "core/run/control.h"

namespace gantry {

/// How often a front end asks for news.
inline constexpr Duration kRefresh = std::chrono::milliseconds(100);

/// For one thread at a time. If it hosts the engine, that ends with it.
class FrontEnd {
 public:
  using Tell = std::function<void(std::string_view)>;
  using GivesUp = std::function<bool()>;
  /// Returns true when the run needs no more of any owner. Its `GivesUp` is for the client's calls.
  using Follow = std::function<bool(Client&, const GivesUp&)>;

  FrontEnd(const Home& home, const Builtins& builtins, GpuMonitor& monitor,
           const Connector& connect)
      : home_(home), builtins_(builtins), monitor_(monitor), connect_(connect) {}

  /// Has `follow` follow one owner after another, and becomes the owner when there is none.
  void attend(const Follow& follow, const Tell& tell, const GivesUp& gives_up);
  bool is_owner() const { return owner_ != nullptr; }
  /// Ends this process's engine, if it has one. Other runs' tasks are its children, so it waits for
  /// them first.
  void hand_over(const Tell& tell, const GivesUp& gives_up);

 private:
  const Home& home_;
  const Builtins& builtins_;
  GpuMonitor& monitor_;
  const Connector& connect_;
  std::unique_ptr<Owner> owner_;
};

}  // namespace gantry
