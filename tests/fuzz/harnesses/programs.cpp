// What `exec`, `cost` and `mpirun` read: a binary, a record of CUDA calls, and a task graph.
#include <elf.h>

#include <algorithm>
#include <utility>

#include "core/base/error.h"
#include "remote/cuda/record.h"
#include "remote/exec/binary.h"
#include "remote/mpi/plan/graph.h"
#include "tests/fuzz/harnesses/harnesses.h"

namespace gantry::fuzz {
namespace {
using namespace std::string_literals;

constexpr int kRanks = 8;

template <class... Parts>
std::string bytes_of(const Parts&... parts) {
  return (std::string(reinterpret_cast<const char*>(&parts), sizeof parts) + ...);
}

/// It needs CUDA's runtime, and imports one call.
std::string small_binary() {
  const std::string names = "\0libcudart.so.13\0cudaMalloc\0"s;
  Elf64_Ehdr head{};
  std::copy_n(ELFMAG, SELFMAG, head.e_ident);
  head.e_ident[EI_CLASS] = ELFCLASS64;
  head.e_machine = EM_X86_64;
  head.e_shoff = sizeof head;
  head.e_shnum = 3;
  const Elf64_Dyn needed{DT_NEEDED, {1}};
  Elf64_Sym symbol{};
  symbol.st_name = names.find("cudaMalloc");
  std::string sections;
  for (std::size_t offset = sizeof head + head.e_shnum * sizeof(Elf64_Shdr);
       const auto& [type, size] : {std::pair{SHT_STRTAB, names.size()},
                                   {SHT_DYNAMIC, sizeof needed},
                                   {SHT_DYNSYM, sizeof symbol}}) {
    Elf64_Shdr section{};
    section.sh_type = type;
    section.sh_offset = std::exchange(offset, offset + size);
    section.sh_size = size;
    sections += bytes_of(section);
  }
  return bytes_of(head) + sections + names + bytes_of(needed, symbol);
}

void read_program_file(const std::string& bytes) {
  const std::filesystem::path path = saved_as("program", after_letter(bytes));
  if (bytes.starts_with('g')) {
    const mpi::Graph graph = mpi::read_graph(path, kRanks);
    require(std::ssize(mpi::senders_first(graph)) == kRanks, "every rank can start");
  } else if (bytes.starts_with('r')) {
    // Nearly all of a real record is room that was never used.
    std::filesystem::resize_file(path, sizeof(cuda::RecordSection));
    require(cuda::read_record(path).size() == 1, "one section is one device");
  } else if (!remote::read_binary(path)) {
    throw Error("It is no binary.");
  }
}

Seeds program_seeds() {
  using std::chrono::nanoseconds;
  const cuda::Phase phase{nanoseconds(1), nanoseconds(9), 3, 1, 100, 20};
  return {"grank,seconds,after\n0,0.5,\n1,0.5,\n2,2,0 1\n", "e" + small_binary(),
          "r" + bytes_of(cuda::RecordSection::kMagic, std::uint64_t{2}, nanoseconds(0),
                         nanoseconds(10), phase, phase)};
}

}  // namespace

Harness programs_harness() { return {"programs", read_program_file, program_seeds}; }

}  // namespace gantry::fuzz
