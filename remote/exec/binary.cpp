#include "remote/exec/binary.h"

#include <elf.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <fstream>

#include "remote/cuda/calls/supported.h"
#include "remote/exec/guest.h"

namespace gantry::remote {
namespace {
namespace fs = std::filesystem;

constexpr std::array kCallPrefixes{"cuda", "__cuda", "cublas", "cufft"};
/// These reach the driver by themselves.
constexpr std::array kLibraryPrefixes{
    "libcuda",   "libcublas",   "libcufft",   "libcurand",  "libcusparse", "libcusolver",
    "libcudnn",  "libcutensor", "libcufile",  "libcupti",   "libnccl",     "libnpp",
    "libnvjpeg", "libnvinfer",  "libnvshmem", "libnvcuvid", "libnvidia-"};

bool starts_with_any(std::string_view name, const auto& prefixes) {
  return std::ranges::any_of(prefixes, [&](const char* one) { return name.starts_with(one); });
}

class ElfFile {
 public:
  explicit ElfFile(const fs::path& path) : file_(path, std::ios::binary | std::ios::ate) {
    size_ = std::max<std::streamoff>(0, file_.tellg());
  }

  /// Empty unless all lie within the file.
  template <class Item>
  std::vector<Item> items(std::uint64_t offset, std::uint64_t bytes) {
    if (offset > size_ || bytes > size_ - offset) return {};
    std::vector<Item> all(bytes / sizeof(Item));
    file_.seekg(offset).read(reinterpret_cast<char*>(all.data()), all.size() * sizeof(Item));
    return file_ ? all : std::vector<Item>{};
  }
  template <class Item>
  std::vector<Item> items(const Elf64_Shdr& section) {
    return items<Item>(section.sh_offset, section.sh_size);
  }

 private:
  std::ifstream file_;
  std::uint64_t size_ = 0;
};

std::string_view text_at(const std::vector<char>& table, std::uint64_t offset) {
  if (offset >= table.size()) return {};
  return {&table[offset], strnlen(&table[offset], table.size() - offset)};
}

std::string why_not(const std::string& call) {
  if (call.find("Managed") != std::string::npos) return "it uses managed memory";
  return fmt::format("it uses `{}`, which is not forwarded", call);
}

}  // namespace

std::optional<Binary> read_binary(const fs::path& path) {
  if (!fs::is_regular_file(path)) return {};
  ElfFile file(path);
  const auto heads = file.items<Elf64_Ehdr>(0, sizeof(Elf64_Ehdr));
  if (heads.empty() || std::memcmp(heads[0].e_ident, ELFMAG, SELFMAG) != 0 ||
      heads[0].e_ident[EI_CLASS] != ELFCLASS64 || heads[0].e_machine != EM_X86_64) {
    return {};
  }
  const auto sections =
      file.items<Elf64_Shdr>(heads[0].e_shoff, heads[0].e_shnum * sizeof(Elf64_Shdr));
  const auto strings = [&](std::size_t index) {
    return index < sections.size() ? file.items<char>(sections[index]) : std::vector<char>{};
  };
  const std::vector<char> section_names = strings(heads[0].e_shstrndx);
  Binary binary;
  for (const Elf64_Shdr& section : sections) {
    binary.has_kernels |= text_at(section_names, section.sh_name) == ".nv_fatbin";
    if (section.sh_type == SHT_DYNAMIC) {
      const std::vector<char> names = strings(section.sh_link);
      for (const Elf64_Dyn& entry : file.items<Elf64_Dyn>(section)) {
        if (entry.d_tag == DT_NEEDED) binary.needed.emplace_back(text_at(names, entry.d_un.d_val));
        binary.has_rpath |= entry.d_tag == DT_RPATH;
      }
    } else if (section.sh_type == SHT_DYNSYM) {
      const std::vector<char> names = strings(section.sh_link);
      for (const Elf64_Sym& symbol : file.items<Elf64_Sym>(section)) {
        const std::string_view name = text_at(names, symbol.st_name);
        if (!starts_with_any(name, kCallPrefixes)) continue;
        (symbol.st_shndx == SHN_UNDEF ? binary.imports : binary.exports).emplace(name);
      }
    }
  }
  return binary;
}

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
    if (binary.has_kernels && !binary.imports.contains("__cudaRegisterFatBinary")) {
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
    verdict.can_be_forwarded = !replaced.empty();
    verdict.reason = replaced.empty() ? "it is not linked to CUDA's shared runtime"
                                      : "it is linked to CUDA's shared runtime";
  }
  return verdict;
}

}  // namespace gantry::remote
