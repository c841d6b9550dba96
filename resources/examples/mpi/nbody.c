// Ring N-body with long processes. Each rank keeps a block of bodies for the whole run. In each
// step, copies of all the blocks' places go once around the ring.
//
//   mpicc -O2 nbody.c -o nbody -lm && gantry mpirun -n 16 -- ./nbody 16000 4
#include "nbody.h"

int main(int argc, char** argv) {
  const Call call = begin(argc, argv, "Usage: nbody BODIES STEPS");
  const int block = call.rank, blocks = call.ranks;
  const int next = (block + 1) % blocks, previous = (block + blocks - 1) % blocks;
  const int count = length_of(block, blocks, call.size), room = call.size / blocks + 1;
  Body* bodies = allocate(room, sizeof(Body));
  Point* visitors = allocate(room, sizeof(Point));
  Point* arriving = allocate(room, sizeof(Point));
  create(bodies, first_in(block, blocks, call.size), count);

  for (int step = 0; step < call.steps; ++step) {
    copy_places(bodies, count, visitors);
    for (int turn = 0; turn < blocks; ++turn) {
      const int visiting = length_of((block + blocks - turn) % blocks, blocks, call.size);
      MPI_Request requests[2] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL};
      if (turn + 1 < blocks) {
        MPI_Irecv(arriving, room * kAxes, MPI_DOUBLE, previous, 0, MPI_COMM_WORLD, &requests[0]);
        MPI_Isend(visitors, visiting * kAxes, MPI_DOUBLE, next, 0, MPI_COMM_WORLD, &requests[1]);
      }
      attract(bodies, count, visitors, visiting);
      MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
      Point* const used = visitors;
      visitors = arriving;
      arriving = used;
    }
    move(bodies, count, call.size);
  }

  int64_t own[kTotals] = {0}, totals[kTotals];
  add_up(bodies, count, own);
  MPI_Reduce(own, totals, kTotals, MPI_INT64_T, MPI_SUM, 0, MPI_COMM_WORLD);
  if (block == 0) report(&call, totals);
  MPI_Finalize();
  return 0;
}
