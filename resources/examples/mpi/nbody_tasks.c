// Ring N-body with short tasks. A rank does one turn of the ring for one block, hands the block on
// and ends, so there are BLOCKS x BLOCKS x STEPS ranks. The answer is that of nbody.c.
//
//   mpicc -O2 nbody_tasks.c -o nbody_tasks -lm && gantry mpirun -n 256 -- ./nbody_tasks 16000 4
#include "nbody.h"

enum { kBodiesTag, kVisitorsTag, kTotalsTag };

// The last rank adds up what the last turn's ranks found.
static void finish(const Call* call, int blocks, const Body* bodies, int count) {
  const int last = call->ranks - 1;
  int64_t totals[kTotals] = {0}, part[kTotals];
  add_up(bodies, count, totals);
  if (call->rank != last) {
    MPI_Send(totals, kTotals, MPI_INT64_T, last, kTotalsTag, MPI_COMM_WORLD);
    return;
  }
  for (int from = call->ranks - blocks; from < last; ++from) {
    MPI_Recv(part, kTotals, MPI_INT64_T, from, kTotalsTag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    for (int i = 0; i < kTotals; ++i) totals[i] += part[i];
  }
  report(call, totals);
}

int main(int argc, char** argv) {
  const Call call = begin(argc, argv, "Usage: nbody_tasks BODIES STEPS");
  const int blocks = (int)lround(sqrt((double)call.ranks / call.steps));
  require(&call, blocks * blocks * call.steps == call.ranks,
          "The number of ranks must be BLOCKS x BLOCKS x STEPS.");
  const int block = call.rank % blocks, level = call.rank / blocks, turn = level % blocks;
  const int count = length_of(block, blocks, call.size), room = call.size / blocks + 1;
  const int visiting = length_of((block + blocks - turn) % blocks, blocks, call.size);
  Body* bodies = allocate(room, sizeof(Body));
  Point* visitors = allocate(room, sizeof(Point));

  if (level == 0) {
    create(bodies, first_in(block, blocks, call.size), count);
  } else {
    MPI_Recv(bodies, count * (int)sizeof(Body), MPI_BYTE, call.rank - blocks, kBodiesTag,
             MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
  if (turn == 0) {
    copy_places(bodies, count, visitors);
  } else {
    const int from = (level - 1) * blocks + (block + blocks - 1) % blocks;
    MPI_Recv(visitors, visiting * kAxes, MPI_DOUBLE, from, kVisitorsTag, MPI_COMM_WORLD,
             MPI_STATUS_IGNORE);
  }

  attract(bodies, count, visitors, visiting);
  if (turn + 1 == blocks) move(bodies, count, call.size);

  if (call.rank + blocks < call.ranks) {
    MPI_Send(bodies, count * (int)sizeof(Body), MPI_BYTE, call.rank + blocks, kBodiesTag,
             MPI_COMM_WORLD);
  } else {
    finish(&call, blocks, bodies, count);
  }
  if (turn + 1 < blocks) {
    const int to = (level + 1) * blocks + (block + 1) % blocks;
    MPI_Send(visitors, visiting * kAxes, MPI_DOUBLE, to, kVisitorsTag, MPI_COMM_WORLD);
  }
  MPI_Finalize();
  return 0;
}
