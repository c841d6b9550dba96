// Uses Open MPI's C++ bindings, and the program's own exceptions and streams beside them.
#include <mpi.h>

#include <iostream>
#include <stdexcept>

void append_digit(const void* in, void* inout, int /*count*/, const MPI::Datatype& /*type*/) {
  *static_cast<int*>(inout) += 10 * *static_cast<const int*>(in);
}

int main(int argc, char** argv) {
  MPI::Init(argc, argv);
  MPI::Intracomm comm = MPI::COMM_WORLD.Dup();
  MPI::Op op;
  op.Init(append_digit, false);
  const int digit = comm.Get_rank() + 1;
  int digits = 0, sum = digit;
  comm.Reduce(&digit, &digits, 1, MPI::INT, op, 0);
  comm.Allreduce(MPI::IN_PLACE, &sum, 1, MPI::INT, MPI::SUM);
  try {
    throw std::runtime_error("caught");
  } catch (const std::exception& error) {
    if (digit == 1) std::cout << digits << ' ' << sum << ' ' << error.what() << '\n';
  }
  comm.Free();
  MPI::Finalize();
}
