// Makes the covered calls and prints all that they give, for any number of ranks. It prints only
// what the standard fixes or what Gantry means to take from Open MPI, so both must print the same.
#include <complex.h>
#include <mpi.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WORLD MPI_COMM_WORLD
#define IGNORE MPI_STATUS_IGNORE

enum { kMostRanks = 16, kRoom = 1024, kLarge = 300000 };

static int rank, size, left, right;
static char text[1 << 16];

__attribute__((format(printf, 1, 2))) static void say(const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const size_t used = strlen(text);
  vsnprintf(text + used, sizeof text - used, format, arguments);
  va_end(arguments);
}

static void show(const char* name, const int* values, int count) {
  say("%d %s:", rank, name);
  for (int i = 0; i < count; ++i) say(" %d", values[i]);
  say("\n");
}

#define SHOW(name, ...) show(name, (int[]){__VA_ARGS__}, sizeof((int[]){__VA_ARGS__}) / sizeof(int))

static void show_status(const char* name, const MPI_Status* status, MPI_Datatype type) {
  int count, elements;
  MPI_Get_count(status, type, &count);
  MPI_Get_elements(status, type, &elements);
  SHOW(name, status->MPI_SOURCE, status->MPI_TAG, count, elements);
}

static int out[kRoom], in[kRoom];

static void refill(void) {
  for (int i = 0; i < kRoom; ++i) out[i] = 1000 * rank + i, in[i] = -1;
}

static void ordering(void) {
  MPI_Request requests[6];
  MPI_Status statuses[6];
  refill();
  // The first posted receive takes the first message, and a tag can overtake.
  MPI_Irecv(&in[0], 1, MPI_INT, MPI_ANY_SOURCE, 7, WORLD, &requests[0]);
  MPI_Irecv(&in[1], 1, MPI_INT, left, MPI_ANY_TAG, WORLD, &requests[1]);
  for (int i = 0; i < 4; ++i) {
    MPI_Isend(&out[i], 1, MPI_INT, right, i == 3 ? 9 : 7, WORLD, &requests[2 + i]);
  }
  MPI_Recv(&in[2], 5, MPI_INT, left, 9, WORLD, &statuses[0]);
  show_status("overtaking", &statuses[0], MPI_INT);
  MPI_Probe(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &statuses[0]);
  show_status("probe", &statuses[0], MPI_INT);
  show_status("part of a double", &statuses[0], MPI_DOUBLE);
  int flag = 0;
  while (!flag) MPI_Iprobe(left, 7, WORLD, &flag, IGNORE);
  MPI_Recv(&in[3], 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, IGNORE);
  MPI_Waitall(6, requests, statuses);
  show_status("wildcard", &statuses[1], MPI_INT);
  show("order", in, 5);
  MPI_Barrier(WORLD);

  int* large = malloc(kLarge * sizeof(int));
  for (int i = 0; i < kLarge; ++i) large[i] = rank + i;
  MPI_Sendrecv_replace(large, kLarge, MPI_INT, right, 0, left, 0, WORLD, &statuses[0]);
  show_status("large", &statuses[0], MPI_INT);
  SHOW("large", large[0], large[kLarge / 2], large[kLarge - 1]);
  free(large);

  MPI_Sendrecv(NULL, 0, MPI_INT, right, 1, NULL, 0, MPI_INT, left, 1, WORLD, &statuses[0]);
  show_status("empty", &statuses[0], MPI_INT);
  MPI_Sendrecv(out, 1, MPI_INT, MPI_PROC_NULL, 1, in, 1, MPI_INT, MPI_PROC_NULL, 1, WORLD,
               statuses);
  show_status("null rank", &statuses[0], MPI_INT);
  MPI_Iprobe(MPI_PROC_NULL, 1, WORLD, &flag, &statuses[0]);
  show_status(flag ? "null probe" : "no null probe", &statuses[0], MPI_INT);
}

static void send_modes(void) {
  MPI_Request requests[4];
  int flag, room;
  refill();
  MPI_Issend(out, 1, MPI_INT, right, 1, WORLD, &requests[0]);
  MPI_Probe(left, 1, WORLD, IGNORE);
  MPI_Barrier(WORLD);
  MPI_Test(&requests[0], &flag, IGNORE);
  SHOW("synchronous before its receive", flag);
  MPI_Barrier(WORLD);
  MPI_Recv(in, 1, MPI_INT, left, 1, WORLD, IGNORE);
  MPI_Wait(&requests[0], IGNORE);

  // Each synchronous send is matched while its receiver waits for something else.
  for (int i = 0; i < 3; ++i) MPI_Irecv(&in[1 + i], 1, MPI_INT, left, 2 + i, WORLD, &requests[i]);
  if (rank % 2 == 0) MPI_Ssend(&out[1], 1, MPI_INT, right, 2, WORLD);
  MPI_Barrier(WORLD);
  if (rank % 2 == 1) MPI_Ssend(&out[1], 1, MPI_INT, right, 2, WORLD);
  MPI_Rsend(&out[2], 1, MPI_INT, right, 3, WORLD);
  static char space[1024];
  char* given;
  MPI_Buffer_attach(space, sizeof space);
  MPI_Bsend(&out[3], 1, MPI_INT, right, 4, WORLD);
  MPI_Waitall(3, requests, MPI_STATUSES_IGNORE);
  MPI_Buffer_detach((void*)&given, &room);
  SHOW("modes", in[0], in[1], in[2], in[3], given == space, room);

  MPI_Recv_init(in, 1, MPI_INT, left, 5, WORLD, &requests[0]);
  MPI_Send_init(out, 1, MPI_INT, right, 5, WORLD, &requests[1]);
  for (int i = 0; i < 3; ++i, ++out[0]) {
    MPI_Startall(2, requests);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    SHOW("persistent", in[0], requests[0] == MPI_REQUEST_NULL);
  }
  MPI_Request_free(&requests[0]);
  MPI_Request_free(&requests[1]);
}

static void completions(void) {
  MPI_Request requests[3] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL, MPI_REQUEST_NULL};
  MPI_Status statuses[3];
  int flag, index, count, indices[3];
  MPI_Waitany(3, requests, &index, statuses);
  MPI_Waitsome(3, requests, &count, indices, statuses + 1);
  MPI_Testall(3, requests, &flag, MPI_STATUSES_IGNORE);
  SHOW("none active", index, count, flag);
  show_status("none active", statuses, MPI_INT);

  MPI_Irecv(&in[0], 1, MPI_INT, left, 99, WORLD, &requests[0]);
  MPI_Testany(3, requests, &index, &flag, IGNORE);
  MPI_Testsome(3, requests, &count, indices, statuses);
  SHOW("none done", index, flag, count);
  for (int way = 0; way < 5; ++way) {
    MPI_Irecv(&in[2], 1, MPI_INT, left, way, WORLD, &requests[2]);
    MPI_Send(&way, 1, MPI_INT, right, way, WORLD);
    flag = count = 0;
    if (way == 0) MPI_Waitany(3, requests, indices, statuses);
    if (way == 1) MPI_Waitsome(3, requests, &count, indices, statuses);
    while (way == 2 && !flag) MPI_Testany(3, requests, indices, &flag, statuses);
    while (way == 3 && !count) MPI_Testsome(3, requests, &count, indices, statuses);
    while (way == 4 && !flag) MPI_Request_get_status(requests[2], &flag, statuses);
    SHOW("one done", indices[0], count, in[2], statuses[0].MPI_TAG,
         requests[2] == MPI_REQUEST_NULL);
  }
  MPI_Testall(3, requests, &flag, statuses);
  SHOW("not all done", flag, requests[2] == MPI_REQUEST_NULL);
  MPI_Cancel(&requests[0]);
  MPI_Waitall(3, requests, statuses);
  MPI_Test_cancelled(&statuses[0], &flag);
  MPI_Test_cancelled(&statuses[2], &count);
  SHOW("cancelled", flag, count);
}

static int handled;
static void handler(MPI_Comm* comm, int* code, ...) {
  (void)comm;
  handled = *code;
}

static void errors(void) {
  MPI_Comm comm;
  MPI_Datatype open;
  MPI_Request request;
  MPI_Status status;
  MPI_Errhandler own;
  char words[MPI_MAX_ERROR_STRING];
  int length;
  refill();
  MPI_Comm_dup(WORLD, &comm);
  MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
  MPI_Type_contiguous(2, MPI_INT, &open);
  SHOW("bad arguments", MPI_Send(out, 1, MPI_INT, size, 0, comm),
       MPI_Send(out, -1, MPI_INT, 0, 0, comm), MPI_Send(out, 1, MPI_INT, 0, -5, comm),
       MPI_Send(out, 1, open, 0, 0, comm), MPI_Send(NULL, 1, MPI_INT, 0, 0, comm),
       MPI_Bcast(out, 1, MPI_INT, size, comm), MPI_Cartdim_get(comm, &length),
       MPI_Allreduce(out, in, 1, MPI_FLOAT, MPI_BAND, comm));
  if (size > 1) {
    MPI_Send(out, 4, MPI_INT, right, 0, comm);
    MPI_Send(out, 4, MPI_INT, right, 0, comm);
    MPI_Error_string(MPI_Recv(in, 2, MPI_INT, left, 0, comm, &status), words, &length);
    SHOW(words, length, status.MPI_SOURCE, in[2]);
    MPI_Irecv(in, 2, MPI_INT, left, 0, comm, &request);
    const int code = MPI_Waitall(1, &request, &status);
    SHOW("in status", code, status.MPI_ERROR);
  }
  MPI_Comm_create_errhandler(handler, &own);
  MPI_Comm_set_errhandler(comm, own);
  MPI_Errhandler_free(&own);
  MPI_Send(out, 1, MPI_INT, size, 0, comm);
  SHOW("handled", handled);
}

static void show_type(const char* name, MPI_Datatype type) {
  MPI_Aint lower, extent, true_lower, true_extent;
  int bytes;
  MPI_Type_size(type, &bytes);
  MPI_Type_get_extent(type, &lower, &extent);
  MPI_Type_get_true_extent(type, &true_lower, &true_extent);
  SHOW(name, bytes, lower, extent, true_lower, true_extent);
}

/// A type of ints, as the sender's and then as the receiver's.
static void try_type(const char* name, MPI_Datatype type) {
  enum { kMiddle = 30 };
  MPI_Status status;
  MPI_Type_commit(&type);
  show_type(name, type);
  refill();
  MPI_Sendrecv(out + kMiddle, 2, type, right, 0, in, kRoom, MPI_INT, left, 0, WORLD, &status);
  show(name, in, 30);
  refill();
  MPI_Sendrecv(out, 7, MPI_INT, right, 0, in + kMiddle, 4, type, left, 0, WORLD, &status);
  show(name, in, 3 * kMiddle);
  show_status(name, &status, type);
}

static void types(void) {
  MPI_Datatype vector, type, other;
  MPI_Type_contiguous(3, MPI_INT, &type), try_type("contiguous", type);
  MPI_Type_vector(3, 2, 4, MPI_INT, &vector), try_type("vector", vector);
  MPI_Type_vector(3, 1, -2, MPI_INT, &type), try_type("backwards", type);
  MPI_Type_vector(2, 1, 2, vector, &type), try_type("nested", type);
  MPI_Type_create_hvector(2, 3, 20, MPI_INT, &type), try_type("hvector", type);
  MPI_Type_indexed(3, (int[]){2, 0, 1}, (int[]){5, 9, 1}, MPI_INT, &type),
      try_type("indexed", type);
  MPI_Type_create_hindexed(2, (int[]){1, 2}, (MPI_Aint[]){-8, 12}, MPI_INT, &type);
  try_type("hindexed", type);
  MPI_Type_create_indexed_block(2, 2, (int[]){3, 0}, MPI_INT, &type), try_type("block", type);
  MPI_Type_create_resized(vector, -4, 48, &other), try_type("resized", other);
  MPI_Type_contiguous(2, other, &type), try_type("of resized", type);
  for (int order = MPI_ORDER_C; order <= MPI_ORDER_FORTRAN; ++order) {
    MPI_Type_create_subarray(2, (int[]){4, 5}, (int[]){2, 3}, (int[]){1, 2}, order, MPI_INT, &type);
    try_type("subarray", type);
  }
  MPI_Type_dup(vector, &type), MPI_Type_free(&vector), try_type("duplicate", type);
  MPI_Type_contiguous(0, MPI_INT, &other), MPI_Type_size(other, in), show("empty", in, 1);

  int position = 0;
  refill();
  MPI_Pack(out, 1, type, text + sizeof text / 2, 100, &position, WORLD);
  MPI_Unpack(text + sizeof text / 2, position, &(int){0}, in, 6, MPI_INT, WORLD);
  memset(text + sizeof text / 2, 0, 100);
  show("packed", in, 7);

  struct Item {
    double value;
    char letter;
  } sent[2] = {{rank, 'a'}, {0.5, 'b'}}, got[2];
  MPI_Aint places[] = {offsetof(struct Item, value), offsetof(struct Item, letter)};
  MPI_Datatype members[] = {MPI_DOUBLE, MPI_CHAR};
  MPI_Status status;
  MPI_Type_create_struct(2, (int[]){1, 1}, places, members, &type), MPI_Type_commit(&type);
  show_type("struct", type);
  MPI_Sendrecv(sent, 2, type, right, 0, got, 2, type, left, 0, WORLD, &status);
  show_status("struct", &status, type);
  say("%g %c %g %c\n", got[0].value, got[0].letter, got[1].value, got[1].letter);
  MPI_Get_address(&sent[1].value, &places[0]), MPI_Get_address(&sent[0].letter, &places[1]);
  MPI_Type_create_struct(2, (int[]){1, 1}, places, members, &other), MPI_Type_commit(&other);
  MPI_Sendrecv(MPI_BOTTOM, 1, other, right, 0, got, 1, type, left, 0, WORLD, IGNORE);
  say("%g %c\n", got[0].value, got[0].letter);

  const MPI_Datatype named[] = {MPI_CHAR,
                                MPI_WCHAR,
                                MPI_SHORT,
                                MPI_UNSIGNED,
                                MPI_LONG,
                                MPI_LONG_LONG,
                                MPI_FLOAT,
                                MPI_LONG_DOUBLE,
                                MPI_UINT16_T,
                                MPI_INT64_T,
                                MPI_AINT,
                                MPI_OFFSET,
                                MPI_COUNT,
                                MPI_C_BOOL,
                                MPI_C_DOUBLE_COMPLEX,
                                MPI_FLOAT_INT,
                                MPI_DOUBLE_INT,
                                MPI_LONG_INT,
                                MPI_SHORT_INT,
                                MPI_2INT,
                                MPI_LONG_DOUBLE_INT,
                                MPI_PACKED,
                                MPI_REAL,
                                MPI_DOUBLE_COMPLEX,
                                MPI_2DOUBLE_PRECISION};
  for (size_t i = 0; i < sizeof named / sizeof *named; ++i) {
    char name[MPI_MAX_OBJECT_NAME];
    MPI_Type_get_name(named[i], name, &position);
    show_type(name, named[i]);
  }
}

static void movements(MPI_Comm comm) {
  int me, all, counts[kMostRanks], places[kMostRanks], shared[kMostRanks];
  MPI_Comm_rank(comm, &me), MPI_Comm_size(comm, &all);
  for (int i = 0; i < all; ++i)
    counts[i] = i % 3, places[i] = 3 * (all - 1 - i), shared[i] = (me + i) % 3;
  for (int root = 0; root < all; root += 2) {
    const int is_root = me == root;
    refill(), MPI_Bcast(out, 2, MPI_INT, root, comm), show("bcast", out, 3);
    refill(), MPI_Gather(out, 2, MPI_INT, is_root ? in : NULL, 2, MPI_INT, root, comm);
    show("gather", in, 2 * all);
    refill(), MPI_Gatherv(is_root ? MPI_IN_PLACE : out, counts[me], MPI_INT, in,
                          is_root ? counts : NULL, is_root ? places : NULL, MPI_INT, root, comm);
    show("gatherv", in, 3 * all);
    refill(), MPI_Scatter(out, 2, MPI_INT, is_root ? MPI_IN_PLACE : in, 2, MPI_INT, root, comm);
    show("scatter", in, 3);
    refill(), MPI_Scatterv(out, counts, places, MPI_INT, in, counts[me], MPI_INT, root, comm);
    show("scatterv", in, 3);
    refill(), MPI_Reduce(is_root ? MPI_IN_PLACE : out, is_root ? out : NULL, 2, MPI_INT, MPI_SUM,
                         root, comm);
    show("reduce", out, 3);
  }
  MPI_Datatype column, narrow;
  MPI_Type_vector(2, 1, all, MPI_INT, &column);
  MPI_Type_create_resized(column, 0, sizeof(int), &narrow), MPI_Type_commit(&narrow);
  refill(), MPI_Allgather(out, 2, MPI_INT, in, 1, narrow, comm), show("allgather", in, 2 * all);
  refill(), MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, out, counts, places, MPI_INT, comm);
  show("allgatherv", out, 3 * all);
  refill(), MPI_Alltoall(out, 1, narrow, in, 2, MPI_INT, comm), show("alltoall", in, 2 * all);
  refill(), MPI_Alltoall(MPI_IN_PLACE, 0, MPI_INT, out, 1, MPI_INT, comm),
      show("in place", out, all);
  refill(), MPI_Alltoallv(out, shared, places, MPI_INT, in, shared, places, MPI_INT, comm);
  show("alltoallv", in, 3 * all);
  refill(), MPI_Reduce_scatter(out, in, counts, MPI_INT, MPI_SUM, comm),
      show("reduce_scatter", in, 3);
  refill(), MPI_Reduce_scatter_block(MPI_IN_PLACE, out, 2, MPI_INT, MPI_MAX, comm),
      show("block", out, 2);
  refill(), MPI_Scan(MPI_IN_PLACE, out, 2, MPI_INT, MPI_SUM, comm), show("scan", out, 3);
  refill(), MPI_Exscan(out, in, 2, MPI_INT, MPI_SUM, comm), show("exscan", in, me > 0 ? 3 : 0);
}

/// Composes maps x -> a x + b, which does not commute. Each item has a gap between a and b.
static void compose(void* first, void* second, int* count, MPI_Datatype* type) {
  (void)type;
  for (int *f = first, *g = second, i = 0; i < *count; ++i, f += 3, g += 3) {
    g[2] = (f[0] * g[2] + f[2]) % 1009;
    g[0] = f[0] * g[0] % 1009;
  }
}

static void reductions(void) {
  const MPI_Op ops[] = {MPI_MAX, MPI_MIN,  MPI_SUM,  MPI_PROD, MPI_LAND,
                        MPI_LOR, MPI_LXOR, MPI_BAND, MPI_BOR,  MPI_BXOR};
  for (size_t i = 0; i < sizeof ops / sizeof *ops; ++i) {
    MPI_Allreduce((int[]){rank + 1, 2 - rank, rank % 2}, in, 3, MPI_INT, ops[i], WORLD);
    unsigned char small = 17 + rank;
    MPI_Allreduce(MPI_IN_PLACE, &small, 1, MPI_UNSIGNED_CHAR, ops[i], WORLD);
    SHOW("operation", in[0], in[1], in[2], small);
  }
  struct {
    double value;
    int index;
  } own[2] = {{rank % 3, rank}, {-(rank & ~1) / 2.0, rank}}, best[2];
  for (int i = 0; i < 2; ++i) {
    MPI_Allreduce(own, best, 2, MPI_DOUBLE_INT, i ? MPI_MINLOC : MPI_MAXLOC, WORLD);
    SHOW("location", best[0].value, best[0].index, best[1].value, best[1].index);
  }
  double complex product = rank + I;
  MPI_Allreduce(MPI_IN_PLACE, &product, 1, MPI_C_DOUBLE_COMPLEX, MPI_PROD, WORLD);
  say("%g %g\n", creal(product), cimag(product));
  for (int i = 0; i < 8; ++i) {
    double sum = (rank % 2 ? -1e3 : 1.0) / (3 + rank + i);
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, WORLD);
    say("to the last bit: %a\n", sum);
  }

  MPI_Op op;
  MPI_Datatype map;
  MPI_Op_create(compose, 0, &op);
  MPI_Type_vector(2, 1, 2, MPI_INT, &map), MPI_Type_commit(&map);
  refill();
  for (int i = 0; i < 6; ++i) out[i] = 2 + rank + i;
  MPI_Reduce(out, in, 2, map, op, size - 1, WORLD), show("composed", in, rank == size - 1 ? 6 : 0);
  MPI_Scan(out, in, 2, map, op, WORLD), show("composed scan", in, 6);
  MPI_Reduce_local(out, in, 2, map, op), show("composed here", in, 6);
  MPI_Op_commutative(op, in), MPI_Op_free(&op), SHOW("freed", in[0], op == MPI_OP_NULL);
}

static void show_members(const char* name, MPI_Group group) {
  MPI_Group world;
  int count, own, likeness, ranks[kMostRanks];
  MPI_Comm_group(WORLD, &world);
  MPI_Group_size(group, &count), MPI_Group_rank(group, &own);
  for (int i = 0; i < count; ++i) ranks[i] = i;
  if (count > 0) MPI_Group_translate_ranks(group, count, ranks, world, in);
  MPI_Group_compare(group, world, &likeness);
  in[count] = own, in[count + 1] = likeness;
  show(name, in, count + 2);
  MPI_Group_free(&world);
}

static void show_comm(const char* name, MPI_Comm comm) {
  MPI_Group group;
  int sum = rank, likeness;
  if (comm == MPI_COMM_NULL) return show(name, NULL, 0);
  MPI_Comm_group(comm, &group), show_members(name, group);
  MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, comm);
  MPI_Comm_compare(comm, WORLD, &likeness);
  SHOW(name, sum, likeness, MPI_Comm_f2c(MPI_Comm_c2f(comm)) == comm);
}

static int forget(MPI_Comm comm, int key, void* value, void* state) {
  (void)comm, (void)key, (void)state;
  say("deleted %s\n", (char*)value);
  return MPI_SUCCESS;
}

static void communicators(void) {
  MPI_Comm twin, reversed, comm;
  MPI_Group world, evens, last, group;
  MPI_Status status;
  int key, flag, *bound;
  char* value;
  MPI_Comm_create_keyval(MPI_COMM_DUP_FN, forget, &key, NULL);
  MPI_Comm_set_attr(WORLD, key, "mark");
  MPI_Comm_dup(WORLD, &twin), show_comm("duplicate", twin);
  MPI_Comm_get_attr(twin, key, (void*)&value, &flag), SHOW(value, flag);
  MPI_Comm_delete_attr(WORLD, key);
  MPI_Comm_get_attr(WORLD, MPI_TAG_UB, (void*)&bound, &flag), SHOW("tags", flag, *bound >= 32767);
  MPI_Comm_split(WORLD, 0, -rank, &reversed), show_comm("reversed", reversed);

  refill();
  MPI_Send(&out[0], 1, MPI_INT, right, 0, twin);
  MPI_Send(&out[1], 1, MPI_INT, size - 1 - right, 0, reversed);
  MPI_Recv(&in[0], 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, reversed, &status);
  MPI_Recv(&in[1], 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, twin, IGNORE);
  SHOW("apart", in[0], in[1], status.MPI_SOURCE);
  MPI_Comm_free(&twin), SHOW("freed", twin == MPI_COMM_NULL);

  MPI_Comm_split(reversed, rank == 2 ? MPI_UNDEFINED : rank % 2, 0, &comm),
      show_comm("split", comm);
  if (comm != MPI_COMM_NULL) movements(comm);
  show_comm("self", MPI_COMM_SELF);

  MPI_Comm_group(WORLD, &world);
  MPI_Group_range_incl(world, 1, (int[][3]){{0, size - 1, 2}}, &evens),
      show_members("evens", evens);
  MPI_Group_range_excl(world, 1, (int[][3]){{size - 1, 0, -3}}, &group),
      show_members("range", group);
  MPI_Group_incl(world, 1, (int[]){size - 1}, &last), show_members("last", last);
  MPI_Group_excl(world, 1, (int[]){0}, &group), show_members("rest", group);
  MPI_Group_intersection(evens, last, &group), show_members("intersection", group);
  MPI_Group_difference(evens, last, &group), show_members("difference", group);
  MPI_Group_union(last, evens, &group), show_members("union", group);
  if (rank % 2 == 0) MPI_Comm_create_group(WORLD, evens, 3, &comm), show_comm("by members", comm);
  MPI_Comm_create(WORLD, group, &comm), show_comm("created", comm);
}

static void grids(void) {
  for (int count = 1; count < 200 && rank == 0; ++count) {
    int two[2] = {0}, three[3] = {0, count % 2 ? 0 : 2, 0};
    MPI_Dims_create(count, 2, two), MPI_Dims_create(count, 3, three);
    SHOW("dims", two[0], two[1], three[0], three[1], three[2]);
  }
  int dims[2] = {0}, periods[2] = {1, 0}, place[2], from, to;
  MPI_Comm grid, line;
  MPI_Dims_create(size > 4 ? size - 1 : size, 2, dims);
  MPI_Cart_create(WORLD, 2, dims, periods, 0, &grid), show_comm("grid", grid);
  if (grid == MPI_COMM_NULL) return;
  MPI_Comm_dup(grid, &grid), MPI_Topo_test(grid, &from), MPI_Cartdim_get(grid, &to);
  MPI_Cart_get(grid, 2, dims, periods, place);
  SHOW("grid", from, to, dims[0], dims[1], periods[0], periods[1], place[0], place[1]);
  MPI_Cart_rank(grid, (int[]){place[0] - 4, place[1]}, &from),
      MPI_Cart_coords(grid, from, 2, place);
  SHOW("wrapped", from, place[0], place[1]);
  for (int axis = 0; axis < 2; ++axis) {
    MPI_Cart_shift(grid, axis, 1, &from, &to), SHOW("shift", from, to);
    MPI_Cart_shift(grid, axis, -5, &from, &to), SHOW("far shift", from, to);
    MPI_Cart_sub(grid, (int[]){axis, !axis}, &line), show_comm("line", line);
    MPI_Cart_get(line, 1, dims, periods, place), SHOW("line", dims[0], periods[0], place[0]);
  }
}

int main(int argc, char** argv) {
  int before, provided, length;
  char name[MPI_MAX_OBJECT_NAME];
  MPI_Initialized(&before);
  MPI_Init_thread(&argc, &argv, MPI_THREAD_SINGLE, &provided);
  MPI_Comm_rank(WORLD, &rank), MPI_Comm_size(WORLD, &size);
  left = (rank + size - 1) % size, right = (rank + 1) % size;
  MPI_Comm_get_name(WORLD, name, &length);
  SHOW(name, before, provided, length, size);

  void (*const parts[])(void) = {ordering, send_modes, completions,   errors,
                                 types,    reductions, communicators, grids};
  for (size_t i = 0; i < sizeof parts / sizeof *parts; ++i) parts[i](), MPI_Barrier(WORLD);
  movements(WORLD);

  if (rank > 0) MPI_Send(text, sizeof text, MPI_CHAR, 0, 0, WORLD);
  for (int from = 0; rank == 0 && from < size; ++from) {
    if (from > 0) MPI_Recv(text, sizeof text, MPI_CHAR, from, 0, WORLD, IGNORE);
    fputs(text, stdout);
  }
  MPI_Finalize();
  MPI_Finalized(&before);
  if (rank == 0) printf("finalized %d\n", before);
}
