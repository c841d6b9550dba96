#include "remote/mpi/coordinator/console.h"

#include <unistd.h>

#include <cerrno>
#include <cstdio>

#include "core/base/descriptor.h"
#include "core/base/error.h"
#include "remote/stream/ends.h"

namespace gantry::mpi {
namespace {

constexpr std::size_t kLongestLine = 1 << 16, kInputPiece = 1 << 16;

void put(bool is_error, std::string_view text) {
  std::FILE* stream = is_error ? stderr : stdout;
  if (std::fwrite(text.data(), 1, text.size(), stream) != text.size() || std::fflush(stream) != 0)
    throw Error("The output cannot be written: {}.", last_system_error());
}

}  // namespace

void Console::show(const Printed& printed) {
  const auto line = unfinished_.try_emplace({printed.rank, printed.is_error}).first;
  std::string& text = line->second += printed.text;
  const std::size_t end =
      printed.rank == 0 || text.size() > kLongestLine ? text.size() : text.rfind('\n') + 1;
  put(printed.is_error, std::string_view(text).substr(0, end));
  if (text.erase(0, end).empty()) unfinished_.erase(line);
}

void Console::finish(int rank) {
  for (const bool is_error : {false, true}) {
    if (const auto line = unfinished_.extract({rank, is_error})) put(is_error, line.mapped());
  }
}

void Console::finish() {
  while (!unfinished_.empty()) finish(unfinished_.begin()->first.first);
}

int Console::input() const { return has_ended_ || !is_awaited_ ? -1 : remote::readable_input(); }

std::optional<std::string> Console::read() {
  std::string piece(kInputPiece, '\0');
  const ssize_t count = ::read(STDIN_FILENO, piece.data(), piece.size());
  if (count < 0 && (errno == EAGAIN || errno == EINTR)) return {};
  piece.resize(std::max<ssize_t>(count, 0));
  has_ended_ = piece.empty();
  is_awaited_ = false;
  return piece;
}

}  // namespace gantry::mpi
