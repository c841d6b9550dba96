// The heat stencil with short tasks. A rank does one step for one strip, hands the strip on and
// ends, so there are STRIPS x STEPS ranks. The answer is that of heat.c.
//
//   mpicc -O2 heat_tasks.c -o heat_tasks && gantry mpirun -n 800 -- ./heat_tasks 2000 200
#include "heat.h"

static void take_rows(const Strip* strip, int row, int rows, int from) {
  MPI_Recv(row_of(strip, row), rows * strip->side, MPI_DOUBLE, from, 0, MPI_COMM_WORLD,
           MPI_STATUS_IGNORE);
}

static void give_rows(const Strip* strip, int row, int rows, int to) {
  MPI_Send(row_of(strip, row), rows * strip->side, MPI_DOUBLE, to, 0, MPI_COMM_WORLD);
}

// The last rank adds up what the last step's ranks found.
static void finish(const Call* call, int blocks, const Strip* strip) {
  const int last = call->ranks - 1;
  int64_t total = heat_in(strip), part;
  if (call->rank != last) {
    MPI_Send(&total, 1, MPI_INT64_T, last, 0, MPI_COMM_WORLD);
    return;
  }
  for (int from = call->ranks - blocks; from < last; ++from) {
    MPI_Recv(&part, 1, MPI_INT64_T, from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    total += part;
  }
  report(call, total);
}

int main(int argc, char** argv) {
  const Call call = begin(argc, argv, "Usage: heat_tasks SIDE STEPS");
  const int blocks = call.ranks / call.steps;
  require(&call, blocks * call.steps == call.ranks && blocks <= call.size,
          "The number of ranks must be STRIPS x STEPS, with no more strips than rows.");
  const int block = call.rank % blocks, earlier = call.rank - blocks, later = call.rank + blocks;
  const int has_above = block > 0, has_below = block + 1 < blocks;
  Strip strip = cold_strip(block, blocks, call.size);

  if (earlier >= 0) {
    if (has_above) take_rows(&strip, 0, 1, earlier - 1);
    take_rows(&strip, 1, strip.rows, earlier);
    if (has_below) take_rows(&strip, strip.rows + 1, 1, earlier + 1);
  }
  spread(&strip);
  if (later < call.ranks) {
    if (has_above) give_rows(&strip, 1, 1, later - 1);
    give_rows(&strip, 1, strip.rows, later);
    if (has_below) give_rows(&strip, strip.rows, 1, later + 1);
  } else {
    finish(&call, blocks, &strip);
  }
  MPI_Finalize();
  return 0;
}
