// The user's standard streams, as ranks share them.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "remote/mpi/host/events.h"

namespace gantry::mpi {

class Console {
 public:
  /// Lines of different ranks do not mix. Only rank 0, which may prompt, shows an unfinished one.
  /// Throws `Error` when the output cannot be written.
  void show(const Printed& printed);
  /// Shows what is left of the lines of one rank, or of all.
  void finish(int rank);
  void finish();

  /// The descriptor to wait on before `read`, or -1 while rank 0 has not taken the last piece.
  int input() const;
  /// The next piece, which is empty at the end.
  std::optional<std::string> read();
  void note_taken() { is_awaited_ = true; }
  bool has_input_ended() const { return has_ended_; }

 private:
  std::map<std::pair<int, bool>, std::string> unfinished_;  ///< By rank, and `is_error`.
  bool is_awaited_ = true, has_ended_ = false;
};

}  // namespace gantry::mpi
