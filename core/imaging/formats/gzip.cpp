#include "core/imaging/formats/gzip.h"

#include <libdeflate.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <memory>
#include <new>
#include <system_error>

#include "core/base/error.h"
#include "core/imaging/formats/binary.h"

namespace gantry::imaging {
namespace {

namespace fs = std::filesystem;

constexpr int kFastestLevel = 1;
constexpr std::size_t kTrailerBytes = 8;  // A checksum and a size (RFC 1952).
constexpr std::size_t kBestRatio = 1032;  // Deflate cannot do better (zlib's technical notes).

/// With the byte that means deflate, since a pair's image starts with a voxel of any value.
bool is_gzip(std::span<const std::byte> bytes) {
  return bytes.size() > kTrailerBytes && as_text(bytes).starts_with("\x1f\x8b\x08");
}

Error too_large(const fs::path& path, Bytes limit) {
  return Error("`{}` holds more than the {} bytes expected, so it is damaged; copy it again.",
               path.string(), limit.count);
}

Error damaged(const fs::path& path) {
  return Error("`{}` is cut off or damaged (it does not unpack); copy it again.", path.string());
}

std::vector<std::byte> unpack(const fs::path& path, std::span<const std::byte> packed,
                              Bytes limit) {
  const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> unpacker(
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  if (!unpacker) throw std::bad_alloc();

  // The trailer gives the last member's size, which is the whole unless a parallel packer wrote
  // the file. It is only a first guess: in a damaged file it is any number.
  const std::size_t most = std::min<std::size_t>(limit.count, packed.size() * kBestRatio);
  const std::size_t stated = load<std::uint32_t>(packed, packed.size() - 4, std::endian::little);
  std::vector<std::byte> contents(std::min(stated, most));
  std::size_t filled = 0;
  while (is_gzip(packed)) {
    std::size_t taken = 0;
    std::size_t given = 0;
    const libdeflate_result result = libdeflate_gzip_decompress_ex(
        unpacker.get(), packed.data(), packed.size(), contents.data() + filled,
        contents.size() - filled, &taken, &given);
    if (result == LIBDEFLATE_SUCCESS) {
      packed = packed.subspan(taken);
      filled += given;
    } else if (result != LIBDEFLATE_INSUFFICIENT_SPACE) {
      throw damaged(path);
    } else if (contents.size() < most) {
      contents.resize(most);
    } else {
      throw too_large(path, limit);
    }
  }
  contents.resize(filled);
  return contents;
}

}  // namespace

std::vector<std::byte> read_gzip(const fs::path& path, Bytes limit) {
  // Packing adds less than this to what it cannot shrink.
  const std::size_t most_packed = limit.count + limit.count / 64 + 4096;
  std::vector<std::byte> stored = read_bytes(path, most_packed + 1);
  if (stored.size() <= most_packed && is_gzip(stored)) return unpack(path, stored, limit);
  if (std::ssize(stored) > limit.count) throw too_large(path, limit);
  return stored;
}

// libdeflate cannot stop part of the way, so this one uses zlib.
std::vector<std::byte> read_gzip_start(const fs::path& path, std::size_t count) {
  const std::unique_ptr<gzFile_s, decltype(&gzclose)> file(gzopen(path.c_str(), "rbe"), gzclose);
  if (!file) throw unreadable(path, {errno, std::generic_category()});
  std::vector<std::byte> start(count);
  start.resize(gzfread(start.data(), 1, count, file.get()));
  int status = Z_OK;
  gzerror(file.get(), &status);
  if (status == Z_ERRNO) throw unreadable(path, {errno, std::generic_category()});
  if (status != Z_OK && start.size() < count) throw damaged(path);
  return start;
}

void write_gzip(const fs::path& path, std::span<const std::byte> contents) {
  const std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)> packer(
      libdeflate_alloc_compressor(kFastestLevel), libdeflate_free_compressor);
  if (!packer) throw std::bad_alloc();
  // Left uninitialised, the pages that packing saves are never touched.
  const std::size_t room = libdeflate_gzip_compress_bound(packer.get(), contents.size());
  const auto packed = std::make_unique_for_overwrite<std::byte[]>(room);
  const std::size_t size =
      libdeflate_gzip_compress(packer.get(), contents.data(), contents.size(), packed.get(), room);
  write_bytes(path, {packed.get(), size});
}

}  // namespace gantry::imaging
