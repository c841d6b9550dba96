#include <gmock/gmock.h>

#include <set>
#include <sstream>

#include "core/base/descriptor.h"
#include "tests/mpi/ranks.h"
#include "tests/support/output_of.h"

namespace gantry::mpi {
namespace {

using ::testing::HasSubstr;

using Library = Ranks;

struct Symbol {
  char kind = 0;
  std::string size;
};

std::map<std::string, Symbol> symbols_of(const std::filesystem::path& library) {
  std::map<std::string, Symbol> symbols;
  std::istringstream lines(testing::output_of({"nm", "-DP", "--defined-only", library}));
  for (std::string line, name, address; std::getline(lines, line);) {
    Symbol symbol;
    std::istringstream(line) >> name >> symbol.kind >> address >> symbol.size;
    symbols[name] = symbol;
  }
  return symbols;
}

class Conformance : public Ranks, public ::testing::WithParamInterface<int> {};

TEST_P(Conformance, EveryResultIsThatOfOpenMpi) {
  const Outcome expected = run_open_mpi(GetParam(), {"conformance"});
  ASSERT_THAT(expected.out, ::testing::EndsWith("finalized 1\n"));
  const Outcome outcome = run(GetParam(), {"conformance"});
  EXPECT_EQ(outcome.failure, "");
  EXPECT_EQ(outcome.out, expected.out);
}

INSTANTIATE_TEST_SUITE_P(Ranks, Conformance, ::testing::Values(1, 4, 7));

TEST_F(Library, ExitCodesAreThoseOfOpenMpi) {
  for (const auto& [scenario, number, words] :
       {std::tuple{"call_abort", "263", "Rank 1 called MPI_Abort with code 263."},
        {"leave", "3", "Rank 1 exited with code 3 without calling MPI_Finalize."},
        {"leave", "0", "Rank 1 exited with code 0 without calling MPI_Finalize."},
        {"end_with_code", "5", ""},
        {"crash", "0", "Rank 1 was ended by signal 11"},
        {"overflow", "0", "MPI_Recv with MPI_ERR_TRUNCATE: rank 0 sent 8 bytes"}}) {
    const Outcome outcome = run(2, {"scenarios", scenario, number});
    EXPECT_NE(outcome.code, 0) << scenario;
    // On a busy machine, Open MPI now and then loses a failed rank's code.
    std::vector<int> codes;
    while (codes.size() < 5 && (codes.empty() || codes.back() != outcome.code)) {
      codes.push_back(run_open_mpi(2, {"scenarios", scenario, number}).code);
    }
    EXPECT_THAT(codes, ::testing::Contains(outcome.code)) << scenario;
    EXPECT_THAT(outcome.failure, HasSubstr(words));
  }
}

TEST_F(Library, TheCxxBindingsWorkBesideTheProgramsOwnCxxLibraryAndItsRpath) {
  const Outcome outcome = run(2, {"bindings"});
  EXPECT_EQ(outcome.out + outcome.err + outcome.failure, "12 3 caught\n");
}

TEST_F(Library, ItOutranksAnRpathAlsoFromAFolderWithASpace) {
  Settings spaced = settings(2, {"bindings"});
  spaced.library = folder / "my gantry";
  std::filesystem::create_directory_symlink(library_folder(), spaced.library);
  const Outcome outcome = run(spaced);
  EXPECT_EQ(outcome.out + outcome.err + outcome.failure, "12 3 caught\n");
}

TEST_F(Library, ACallThatIsNotCoveredStopsTheRunWithItsName) {
  const Outcome outcome = run(2, {"scenarios", "uncovered"});
  EXPECT_EQ(outcome.code, 1);
  EXPECT_THAT(outcome.failure, HasSubstr("called MPI_Win_create, which `gantry mpirun` does not"));
}

TEST_F(Library, OpenMpisOwnLibraryRefusesToRunRanksAsWorldsOfOne) {
  Settings bypassed = settings(2, {"scenarios", "sum"});
  bypassed.library = folder.path();
  const Outcome outcome = run(bypassed);
  EXPECT_NE(outcome.code, 0);
  EXPECT_EQ(outcome.out, "");
}

TEST_F(Library, ThePageListsExactlyTheCoveredCalls) {
  std::set<std::string> covered, listed;
  for (const auto& [name, symbol] : symbols_of(library_folder() / "libmpi.so.40")) {
    if (name.starts_with("MPI_") && symbol.kind == 'T') covered.insert(name);
  }
  std::string page = read_text(GANTRY_MPI_CALLS);
  page.erase(0, page.find("\n## Covered"));
  std::istringstream pieces(page.substr(0, page.find("\n## ", 1)));
  for (std::string piece; std::getline(pieces, piece, '`');) {
    if (piece.starts_with("MPI_")) listed.insert(piece);
  }
  EXPECT_TRUE(covered.contains("MPI_Send"));
  EXPECT_THAT(listed, ::testing::ContainerEq(covered));
}

TEST_F(Library, ItHasOpenMpisSymbolsAndSizesAndNoOthers) {
  const auto ours = symbols_of(library_folder() / "libmpi.so.40");
  const auto theirs = symbols_of(GANTRY_OPEN_MPI "/lib/libmpi.so");
  const std::string header = read_text(GANTRY_OPEN_MPI "/include/mpi.h");
  ASSERT_TRUE(theirs.contains("ompi_mpi_comm_world"));
  for (const auto& [name, symbol] : theirs) {
    const bool is_call = name.starts_with("MPI") || name.starts_with("PMPI");
    if (!is_call && !name.starts_with("ompi_")) continue;
    if (header.find(' ' + name + (is_call ? '(' : ';')) == std::string::npos) continue;
    ASSERT_TRUE(ours.contains(name)) << name;
    EXPECT_TRUE(is_call || ours.at(name).size == symbol.size) << name;
  }
  for (const auto& [name, symbol] : ours) {
    EXPECT_THAT(name, ::testing::ContainsRegex("^(P?MPIX?|OMPI|ompi)_"));
  }
}

}  // namespace
}  // namespace gantry::mpi
