#include "remote/protocol/pieces.h"

#include <fcntl.h>
#include <unistd.h>
#include <zstd.h>

#include <memory>

#include "core/base/error.h"
#include "remote/protocol/link.h"
#include "remote/stream/ends.h"

namespace gantry::remote {
namespace {
namespace fs = std::filesystem;

/// The fastest that still codes single bytes, which is all that noisy voxels allow.
constexpr int kLevel = 1;
/// If this much from its middle does not shrink, a piece is taken to be compressed already.
constexpr std::size_t kSample = 4096;

/// Empty unless it saves a thirty-second part.
std::string shrunk(std::string_view bytes) {
  thread_local const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(),
                                                                                  ZSTD_freeCCtx);
  std::string result(bytes.size() * 31 / 32, '\0');
  const std::size_t size = ZSTD_compressCCtx(context.get(), result.data(), result.size(),
                                             bytes.data(), bytes.size(), kLevel);
  result.resize(ZSTD_isError(size) ? 0 : size);
  return result;
}

}  // namespace

std::string read_piece(const fs::path& path, std::int64_t offset, std::size_t size) {
  const Descriptor file = open_file(path, O_RDONLY);
  std::string piece(size, '\0');
  if (lseek(file.get(), offset, SEEK_SET) != offset ||
      read_up_to(file, piece.data(), size, path) != size) {
    throw Error("`{}` changed while it was being sent.", path.string());
  }
  return piece;
}

std::string compressed(std::string piece) {
  if (piece.size() > 2 * kSample &&
      shrunk(std::string_view(piece).substr(piece.size() / 2, kSample)).empty()) {
    return piece;
  }
  std::string result = shrunk(piece);
  return result.empty() ? std::move(piece) : std::move(result);
}

std::string expanded(std::string payload, std::size_t size) {
  if (payload.size() == size) return payload;
  thread_local const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(),
                                                                                  ZSTD_freeDCtx);
  std::string piece(std::min(size, kLargestPayload), '\0');
  if (ZSTD_decompressDCtx(context.get(), piece.data(), piece.size(), payload.data(),
                          payload.size()) != size) {
    throw Nonsense("piece of a file");
  }
  return piece;
}

Arrival::Arrival(fs::path partial, std::string hash, Bytes size)
    : partial_(std::move(partial)), hash_(std::move(hash)), size_(size) {}

Arrival::~Arrival() {
  if (file_) unlink(partial_.c_str());
}

void Arrival::append(std::string_view piece) {
  if (!file_) file_ = open_file(partial_, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW, 0600);
  write_all(file_, piece, partial_);
  hasher_.add(piece);
  received_ += piece.size();
}

bool Arrival::finish(const fs::path& path, fs::perms mode) {
  if (lacking() != 0 || hasher_.digits() != hash_) return false;
  append("");
  confirm_written(file_, partial_);
  fs::permissions(partial_, mode);
  fs::rename(partial_, path);
  file_ = {};
  return true;
}

}  // namespace gantry::remote
