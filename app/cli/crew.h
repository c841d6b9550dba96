// The machines of an MPI run. It asks the engine for cores on each node, starts `gantry-ranks` in
// each share that is granted, and asks again for those that are lost.
#pragma once

#include <future>
#include <list>
#include <map>

#include "app/host/lease.h"
#include "remote/mpi/coordinator/coordinator.h"

namespace gantry::cli {

class Crew {
 public:
  struct Terms {
    std::vector<std::string> nodes;
    std::map<std::string, double> speeds;  ///< By node. 1 for the others.
    int ranks = 1;
    int local_cores = 1;        ///< The most.
    mpi::Settings here, there;  ///< For this machine, and for any other.
    remote::GuestFiles files;   ///< For any other.
  };

  Crew(Lease& lease, mpi::Coordinator& coordinator, Terms terms);
  /// Ends all ranks.
  ~Crew() { stop_.request_stop(); }

  /// Never waits. Throws `Error` when no node is left to try.
  void tend();
  /// Whether a machine may join at any moment, so that `tend` should be called often.
  bool is_gathering() const;
  bool is_cancelled() const { return is_cancelled_; }
  /// Adds the bytes that have crossed links since the last call.
  void add_transfers(Timeline& timeline, Moment now);

 private:
  struct Seat {
    std::string node;
    int failures = 0;  ///< In a row.
    Moment changed{};
    std::optional<int> share{};
    std::string machine{}, why{};
    int cores = 0;
    std::vector<int> more{};  ///< Further shares of this machine. The last may be waiting.
    std::future<remote::StartedGuest> starting{};
    remote::StartedGuest guest{};
    std::optional<int> member{};
    remote::Meter meter{};
  };

  int ask(const std::string& node, int most_cores);
  void ask(Seat& seat);
  void grow(Seat& seat, const std::vector<Share>& shares);
  void follow(Seat& seat, const Share& share);
  void join(Seat& seat);
  void vacate(Seat& seat, const std::string& cause);

  Lease& lease_;
  mpi::Coordinator& coordinator_;
  Terms terms_;
  std::stop_source stop_;
  std::list<Seat> seats_;
  std::optional<Moment> first_join_;
  bool has_begun_ = false, is_cancelled_ = false;
};

}  // namespace gantry::cli
