#include "remote/exec/binary.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "remote/cuda/calls/supported.h"
#include "remote/exec/guest.h"

namespace gantry::remote {
namespace {
namespace fs = std::filesystem;

/// These reach the driver by themselves.
constexpr std::array kLibraryPrefixes{
    "libcuda",   "libcublas",   "libcufft",   "libcurand",  "libcusparse", "libcusolver",
    "libcudnn",  "libcutensor", "libcufile",  "libcupti",   "libnccl",     "libnpp",
    "libnvjpeg", "libnvinfer",  "libnvshmem", "libnvcuvid", "libnvidia-"};

bool starts_with_any(std::string_view name, const auto& prefixes) {
  return std::ranges::any_of(prefixes, [&](const char* one) { return name.starts_with(one); });
}

bool is_runtime(const std::string& library) { return library.starts_with("libcudart.so"); }

std::string why_not(const std::string& call) {
  if (call.find("Managed") != std::string::npos) return "it uses managed memory";
  return fmt::format("it uses `{}`, which is not forwarded", call);
}

}  // namespace

Verdict judge(const fs::path& program, const fs::path& replacements) {
  const std::optional<Binary> own = read_binary(program);
  if (!own) return {false, "it is a script"};
  const auto paths = libraries_of(program);
  Verdict verdict{.is_binary = true};
  const auto object = [&](const std::string& reason) {
    if (verdict.reason.empty()) verdict.reason = reason;
    verdict.uses_cuda = true;
  };
  std::set<std::string> seen, replaced, imports, exports;
  bool has_rpath = false;
  for (std::vector<std::pair<std::string, Binary>> left{{"it", *own}}; !left.empty();) {
    auto [subject, binary] = std::move(left.back());
    left.pop_back();
    if (binary.has_kernels && std::ranges::none_of(binary.needed, is_runtime)) {
      object(subject + " has CUDA's static runtime");
    }
    has_rpath |= binary.has_rpath;
    imports.merge(binary.imports);
    exports.merge(binary.exports);
    for (const std::string& name : binary.needed) {
      if (!seen.insert(name).second) continue;
      if (!starts_with_any(name, kLibraryPrefixes)) {
        auto library = paths.contains(name) ? read_binary(paths.at(name)) : std::nullopt;
        if (library) left.emplace_back(fmt::format("its library `{}`", name), std::move(*library));
      } else if (fs::exists(replacements / name)) {
        replaced.insert(name);
      } else {
        object(fmt::format("{} needs `{}`, which is not forwarded", subject, name));
      }
    }
  }
  for (const std::string& call : imports) {
    if (!exports.contains(call) && !cuda::is_forwarded(call)) object(why_not(call));
  }
  verdict.uses_cuda |= !replaced.empty();
  if (has_rpath) verdict.preloads = replaced;
  if (verdict.reason.empty()) {
    verdict.can_be_forwarded = std::ranges::any_of(replaced, is_runtime);
    verdict.reason = fmt::format("it is {}linked to CUDA's shared runtime",
                                 verdict.can_be_forwarded ? "" : "not ");
  }
  return verdict;
}

}  // namespace gantry::remote
