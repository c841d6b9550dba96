// Files by descriptor, for where locks, modes and atomic replacement matter.
#pragma once

#include <cstddef>
#include <exception>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <utility>

namespace gantry {

class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  int get() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_ = -1;
};

/// What `errno` says, in words.
std::string last_system_error();

/// An exception as a sentence for the user.
std::string cause_of(const std::exception& error);

/// `flags` and `mode` are those of open(2). Child processes do not inherit the descriptor.
Descriptor open_file(const std::filesystem::path& path, int flags, int mode = 0666);

/// Fills `buffer` unless the file ends first, and gives the count. `path` is for the message.
std::size_t read_up_to(const Descriptor& file, char* buffer, std::size_t size,
                       const std::filesystem::path& path);

/// Hands all of a file to `take`, a piece at a time.
void read_pieces(const std::filesystem::path& path,
                 const std::function<void(std::string_view)>& take);

/// `path` is for the message.
void write_all(const Descriptor& file, std::string_view bytes, const std::filesystem::path& path);
/// A network share tells of a failed write only when a descriptor of the file is closed.
void confirm_written(const Descriptor& file, const std::filesystem::path& path);

/// Throws for a file of more than `limit` bytes, without reading the rest.
std::string read_text(const std::filesystem::path& path, std::size_t limit = 1 << 20);

/// Readers see the old text or the new, never a part. Writers of one path must take turns.
void replace_text(const std::filesystem::path& path, std::string_view text);
/// The same, with what `write` writes to the descriptor.
void replace_file(const std::filesystem::path& path,
                  const std::function<void(const Descriptor&)>& write);

/// The one absolute name of a folder, which need not exist: no links, dots or final slash.
std::filesystem::path resolved_folder(const std::filesystem::path& path);

/// Makes `path` and its missing parents, which only their owner can enter.
void make_private_folders(const std::filesystem::path& path);

}  // namespace gantry
