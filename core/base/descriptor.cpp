#include "core/base/descriptor.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <system_error>

#include "core/base/error.h"
#include "core/base/units.h"

namespace gantry {
namespace fs = std::filesystem;

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

std::string last_system_error() { return std::generic_category().message(errno); }

void confirm_written(const Descriptor& file, const fs::path& path) {
  if (close(fcntl(file.get(), F_DUPFD_CLOEXEC, 0)) != 0) {
    throw Error("`{}` cannot be written: {}.", path.string(), last_system_error());
  }
}

std::string cause_of(const std::exception& error) {
  if (const auto* failure = dynamic_cast<const fs::filesystem_error*>(&error)) {
    const fs::path& path = failure->path2().empty() ? failure->path1() : failure->path2();
    return fmt::format("`{}` cannot be used: {}.", path.string(), failure->code().message());
  }
  if (dynamic_cast<const std::bad_alloc*>(&error)) return "The machine ran out of memory.";
  return error.what();
}

Descriptor open_file(const fs::path& path, int flags, int mode) {
  Descriptor file(open(path.c_str(), flags | O_CLOEXEC, mode));
  if (!file) throw Error("`{}` cannot be opened: {}.", path.string(), last_system_error());
  return file;
}

std::size_t read_up_to(const Descriptor& file, char* buffer, std::size_t size,
                       const fs::path& path) {
  std::size_t filled = 0;
  while (filled < size) {
    const auto count = TEMP_FAILURE_RETRY(read(file.get(), buffer + filled, size - filled));
    if (count < 0) throw Error("`{}` cannot be read: {}.", path.string(), last_system_error());
    if (count == 0) break;
    filled += count;
  }
  return filled;
}

void read_pieces(const fs::path& path, const std::function<void(std::string_view)>& take) {
  const Descriptor file = open_file(path, O_RDONLY);
  std::array<char, 1 << 17> buffer;
  while (const std::size_t count = read_up_to(file, buffer.data(), buffer.size(), path)) {
    take({buffer.data(), count});
  }
}

void write_all(const Descriptor& file, std::string_view bytes, const fs::path& path) {
  while (!bytes.empty()) {
    const auto count = TEMP_FAILURE_RETRY(write(file.get(), bytes.data(), bytes.size()));
    if (count < 0) throw Error("`{}` cannot be written: {}.", path.string(), last_system_error());
    bytes.remove_prefix(count);
  }
}

std::string read_text(const fs::path& path, std::size_t limit) {
  std::string text;
  read_pieces(path, [&](std::string_view piece) {
    if (text.append(piece).size() <= limit) return;
    throw Error("`{}` is larger than the limit of {}.", path.string(),
                format_size({static_cast<std::int64_t>(limit)}));
  });
  return text;
}

void replace_text(const fs::path& path, std::string_view text) {
  replace_file(path, [&](const Descriptor& file) { write_all(file, text, path); });
}

void replace_file(const fs::path& path, const std::function<void(const Descriptor&)>& write) {
  const fs::path partial = path.parent_path() / (".gantry-new-" + path.filename().string());
  try {
    const Descriptor file = open_file(partial, O_WRONLY | O_CREAT | O_TRUNC);
    write(file);
    confirm_written(file, path);
    fs::rename(partial, path);
  } catch (...) {
    unlink(partial.c_str());
    throw;
  }
}

fs::path resolved_folder(const fs::path& path) {
  return (fs::weakly_canonical(fs::absolute(path)) / "").parent_path();
}

void make_private_folders(const fs::path& path) {
  const auto made = [&] { return mkdir(path.c_str(), S_IRWXU) == 0 || errno == EEXIST; };
  if (made()) return;
  if (errno == ENOENT && path.has_relative_path()) {
    make_private_folders(path.parent_path());
    if (made()) return;
  }
  throw Error("The folder `{}` cannot be made: {}.", path.string(), last_system_error());
}

}  // namespace gantry
