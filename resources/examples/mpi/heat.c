// The heat stencil with long processes. Each rank keeps a strip for the whole run, and swaps its
// outer rows with its neighbours before each step.
//
//   mpicc -O2 heat.c -o heat && gantry mpirun -n 16 -- ./heat 2000 200
#include "heat.h"

int main(int argc, char** argv) {
  const Call call = begin(argc, argv, "Usage: heat SIDE STEPS");
  require(&call, call.ranks <= call.size, "There are more ranks than rows.");
  const int side = call.size, is_periodic = 0;
  MPI_Comm column;
  int above, below;
  MPI_Cart_create(MPI_COMM_WORLD, 1, &call.ranks, &is_periodic, 0, &column);
  MPI_Cart_shift(column, 0, 1, &above, &below);
  Strip strip = cold_strip(call.rank, call.ranks, side);

  for (int step = 0; step < call.steps; ++step) {
    MPI_Request requests[4];
    MPI_Irecv(row_of(&strip, 0), side, MPI_DOUBLE, above, 0, column, &requests[0]);
    MPI_Irecv(row_of(&strip, strip.rows + 1), side, MPI_DOUBLE, below, 0, column, &requests[1]);
    MPI_Isend(row_of(&strip, 1), side, MPI_DOUBLE, above, 0, column, &requests[2]);
    MPI_Isend(row_of(&strip, strip.rows), side, MPI_DOUBLE, below, 0, column, &requests[3]);
    MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
    spread(&strip);
  }

  int64_t own = heat_in(&strip), total;
  MPI_Reduce(&own, &total, 1, MPI_INT64_T, MPI_SUM, 0, column);
  if (call.rank == 0) report(&call, total);
  MPI_Comm_free(&column);
  MPI_Finalize();
  return 0;
}
