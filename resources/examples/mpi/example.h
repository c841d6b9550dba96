// What the examples share: their arguments, and how items are cut into blocks.
#pragma once

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { kWrongCall = 2, kLargestArgument = 100000000 };

typedef struct {
  int rank, ranks;
  int size, steps;  // The two arguments.
} Call;

// Every rank finds the same fault, so all of them end.
static inline void require(const Call* call, int condition, const char* message) {
  if (condition) return;
  if (call->rank == 0) fprintf(stderr, "%s\n", message);
  MPI_Finalize();
  exit(kWrongCall);
}

// 0 unless `text` is a whole number from 1 up.
static inline int count_in(const char* text) {
  char* end;
  const long count = strtol(text, &end, 10);
  return *end == 0 && count > 0 && count <= kLargestArgument ? (int)count : 0;
}

static inline Call begin(int argc, char** argv, const char* usage) {
  Call call = {0};
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &call.rank);
  MPI_Comm_size(MPI_COMM_WORLD, &call.ranks);
  require(&call, argc == 3 && count_in(argv[1]) && count_in(argv[2]), usage);
  call.size = count_in(argv[1]);
  call.steps = count_in(argv[2]);
  return call;
}

static inline int first_in(int block, int blocks, int items) {
  return (int)((long long)items * block / blocks);
}

static inline int length_of(int block, int blocks, int items) {
  return first_in(block + 1, blocks, items) - first_in(block, blocks, items);
}

// Zeroed.
static inline void* allocate(size_t count, size_t size) {
  void* memory = calloc(count, size);
  if (!memory) {
    fprintf(stderr, "There is not enough memory.\n");
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  return memory;
}
