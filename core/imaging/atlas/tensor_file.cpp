#include "core/imaging/atlas/tensor_file.h"

#include <hwy/base.h>

#include <nlohmann/json.hpp>

#include "core/base/error.h"
#include "core/base/resources.h"
#include "core/imaging/formats/binary.h"
#include "core/imaging/formats/gzip.h"

namespace gantry::imaging {
namespace {

constexpr Bytes kLargestModel = mebibytes(64);

Error damaged_model(const std::filesystem::path& path) {
  return Error("The model {} is damaged or from another version; install Gantry again.",
               path.string());
}

}  // namespace

TensorFile::TensorFile(const std::filesystem::path& path)
    : path_(path), contents_(read_gzip(path, kLargestModel)) {
  constexpr std::size_t kPrefix = sizeof(std::uint64_t);
  if (contents_.size() < kPrefix) throw damaged_model(path_);
  const auto length = load<std::uint64_t>(contents_, 0, std::endian::little);
  if (length > contents_.size() - kPrefix) throw damaged_model(path_);
  const std::size_t start = kPrefix + length;
  try {
    const auto header =
        nlohmann::json::parse(as_text(std::span(contents_).subspan(kPrefix, length)));
    for (const auto& [name, entry] : header.items()) {
      const auto [begin, end] = entry.at("data_offsets").get<std::array<std::size_t, 2>>();
      if (begin > end || end > contents_.size() - start) throw damaged_model(path_);
      entries_[name] = {entry.at("dtype"), start + begin, start + end};
    }
  } catch (const nlohmann::json::exception&) {
    throw damaged_model(path_);
  }
}

TensorFile TensorFile::model(std::string_view name) {
  return TensorFile(resource_folder() / "models" / fmt::format("{}.safetensors.gz", name));
}

std::span<const std::byte> TensorFile::find(const std::string& name, std::string_view type,
                                            std::size_t size) const {
  const auto found = entries_.find(name);
  if (found == entries_.end()) throw damaged_model(path_);
  const Entry& entry = found->second;
  if (entry.type != type || entry.end - entry.begin != size) throw damaged_model(path_);
  return std::span(contents_).subspan(entry.begin, size);
}

std::span<const std::byte> TensorFile::bytes(const std::string& name, std::size_t count) const {
  return find(name, "U8", count);
}

std::vector<float> TensorFile::floats(const std::string& name, std::size_t count) const {
  const auto stored = find(name, "F16", 2 * count);
  std::vector<float> values(count);
  for (std::size_t i = 0; i < count; ++i) {
    const auto bits = load<std::uint16_t>(stored, 2 * i, std::endian::little);
    values[i] = hwy::F32FromF16(hwy::BitCastScalar<hwy::float16_t>(bits));
  }
  return values;
}

}  // namespace gantry::imaging
