// Every function of mpi.h, as a weak symbol that stops the run. The other files override those that
// are covered. Each also gets its name in the profiling interface.
#include <string>

#include "remote/mpi/library/link.h"

/// The C++ bindings call it too.
extern "C" [[noreturn]] void ompi_gantry_refuse(const char* name) {
  gantry::mpi::stop(1, std::string("called ") + name +
                           ", which `gantry mpirun` does not cover. docs/mpi-calls.md lists the "
                           "calls that it does. Run this program with Open MPI's mpirun.");
}

#define GANTRY_MPI_CALL(name)                                                                      \
  extern "C" [[gnu::weak]] void name() { ompi_gantry_refuse(#name); }                              \
  asm(".pushsection .text\n.globl P" #name "\n.type P" #name ", @function\nP" #name ": jmp " #name \
      "@PLT\n.popsection");

#include <mpi_calls.inc>
