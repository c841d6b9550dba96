// `read_binary`, by itself so that a program can use it without the rest of remote/.
#include <elf.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <fstream>

#include "remote/exec/binary.h"

namespace gantry::remote {
namespace {
namespace fs = std::filesystem;

constexpr std::array kCallPrefixes{"cuda", "__cuda", "cublas", "cufft"};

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
        const auto starts = [&](const char* prefix) { return name.starts_with(prefix); };
        if (std::ranges::none_of(kCallPrefixes, starts)) continue;
        (symbol.st_shndx == SHN_UNDEF ? binary.imports : binary.exports).emplace(name);
      }
    }
  }
  return binary;
}

}  // namespace gantry::remote
