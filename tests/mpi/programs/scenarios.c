// Small programs that wait, die and misbehave, chosen by the first argument. They run in a folder
// of their own, where a file marks what has happened in an earlier process.
#define _GNU_SOURCE  // NOLINT(readability-identifier-naming)
#include <fcntl.h>
#include <glob.h>
#include <mpi.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD
#define IGNORE MPI_STATUS_IGNORE

static int rank, size, left, right, number;

/// True in the first process of this rank to come to `mark`.
static int is_first_at(int mark) {
  char name[64];
  snprintf(name, sizeof name, "mark-%d-%d", rank, mark);
  return close(open(name, O_CREAT | O_EXCL | O_WRONLY, 0600)) == 0;
}

static void die_once_at(int mark) {
  if (is_first_at(mark)) raise(SIGKILL);
}

static void send_to(int to, long value) { MPI_Send(&value, 1, MPI_LONG, to, 0, WORLD); }

static long receive_from(int from) {
  long value;
  MPI_Recv(&value, 1, MPI_LONG, from, 0, WORLD, IGNORE);
  return value;
}

static void take_turns(void) {
  if (rank > 0) receive_from(left);
  printf("%d\n", rank);
  if (right > 0) send_to(right, 0);
}

static void sum(void) {
  long total = rank;
  MPI_Allreduce(MPI_IN_PLACE, &total, 1, MPI_LONG, MPI_SUM, WORLD);
  if (rank == size - 1) printf("%ld\n", total);
}

/// Counts, in memory that all share, the most ranks that are ever between two barriers at once.
static void count_computing(void) {
  const int file = open("count", O_RDWR | O_CREAT, 0600);
  if (ftruncate(file, sizeof(atomic_int)) != 0) exit(1);
  atomic_int* computing =
      mmap(NULL, sizeof *computing, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  int most = atomic_fetch_add(computing, 0);
  for (int round = 0; round < 3; ++round) {
    MPI_Barrier(WORLD);
    const int count = ++*computing;
    if (count > most) most = count;
    for (const clock_t start = clock(); clock() - start < CLOCKS_PER_SEC / 200;) continue;
    --*computing;
  }
  MPI_Allreduce(MPI_IN_PLACE, &most, 1, MPI_INT, MPI_MAX, WORLD);
  if (rank == 0) printf("%d\n", most);
}

/// Passes 64 KiB round `number` times. Rank 1 dies near the end.
static void ring(void) {
  static long block[8192];
  for (int round = 0; round < number; ++round) {
    for (int i = 0; i < 8192; ++i) block[i] += round + i;
    MPI_Sendrecv_replace(block, 8192, MPI_LONG, right, 0, left, 0, WORLD, IGNORE);
    if (rank == 1 && round == number - 2) die_once_at(0);
  }
  if (rank == 1) printf("%ld\n", block[8191]);
}

/// Rank 0 folds all that chance decides into a number, and dies three times. Rank 1 gets that
/// number at each turn, and would see a rerun that had taken another path.
static void chance(void) {
  enum { kRounds = 20 };
  unsigned long state = 0;
  const int turns = kRounds * (size - 2);
  for (int round = 0; rank > 1 && round < kRounds; ++round) usleep(100 * rank), send_to(0, rank);
  for (int turn = 0; rank == 0 && turn < turns; ++turn) {
    for (int flag = 0; turn % 2 && !flag; ++state)
      MPI_Iprobe(MPI_ANY_SOURCE, 0, WORLD, &flag, IGNORE);
    state = 31 * state + receive_from(MPI_ANY_SOURCE) + (long)(MPI_Wtime() * 1e9);
    printf("%d ", turn), fflush(stdout);
    if (number && turn % (turns / 3 + 1) == 5) die_once_at(turn);
    printf("%lu\n", state);
    send_to(1, state);
  }
  for (int turn = 0; rank == 1 && turn < turns; ++turn)
    fprintf(stderr, "%d %lu\n", turn, receive_from(0));
}

static void differ(void) {
  if (rank == 0) send_to(1, getpid()), die_once_at(0);
  if (rank == 1) receive_from(0);
}

static int has_own_machine;

/// Stands in for the C library's, so that each process can seem to be on another machine.
__attribute__((visibility("default"))) int gethostname(char* name, size_t len) {
  struct utsname real;
  uname(&real);
  has_own_machine ? snprintf(name, len, "machine-of-%d", getpid())
                  : snprintf(name, len, "%s", real.nodename);
  return 0;
}

static void send_name(void) {
  char name[MPI_MAX_PROCESSOR_NAME] = "";
  has_own_machine = 1;
  MPI_Get_processor_name(name, &number);
  MPI_Bcast(name, sizeof name, MPI_CHAR, 0, WORLD);
  rank == 0 ? die_once_at(0) : (void)puts(name);
}

/// The last 6 of each value's 16 bytes are not used, and here differ between processes.
static void send_long_doubles(void) {
  long double values[2] = {1.5L, 2.5L}, sums[2];
  const int process = getpid();
  for (int i = 0; i < 2; ++i) memcpy((char*)&values[i] + 12, &process, sizeof process);
  MPI_Allreduce(values, sums, 2, MPI_LONG_DOUBLE, MPI_SUM, WORLD);
  MPI_Bcast(values, 2, MPI_LONG_DOUBLE, 1, WORLD);
  if (rank == 1) die_once_at(0);
  if (rank == 0) printf("%Lg %Lg %Lg %Lg\n", values[0], values[1], sums[0], sums[1]);
}

static void count_files(void) {
  glob_t files;
  is_first_at(0);
  MPI_Finalize();
  if (rank == 0 && glob("mark-*", 0, NULL, &files) == 0) printf("%zu\n", files.gl_pathc);
  exit(0);
}

static void crash(void) {
  if (rank == 1) puts("once"), raise(SIGSEGV);
  MPI_Barrier(WORLD);
}

static void count_input(void) {
  long bytes = 0;
  while (getchar() != EOF) {
    if (++bytes == 100000) die_once_at(0);
  }
  printf("%d read %ld\n", rank, bytes);
}

/// Rank 0 sleeps until the last has run, which needs a core.
static void sleep_for_last(void) {
  if (rank == size - 1) close(creat("last", 0600));
  while (access("last", F_OK) != 0) usleep(1000);
  sum();
}

static void poll_for_last(void) {
  if (rank == size - 1) send_to(0, 0);
  for (int flag = 0; rank == 0 && !flag;) MPI_Iprobe(size - 1, 0, WORLD, &flag, IGNORE);
}

/// Waits for a receive beside a send that is always done.
static void wait_beside_sends(void) {
  MPI_Request requests[2];
  MPI_Irecv(NULL, 0, MPI_INT, left, 0, WORLD, &requests[0]);
  MPI_Send(NULL, 0, MPI_INT, right, 0, WORLD);
  for (int index = 1; index == 1; MPI_Waitany(2, requests, &index, IGNORE)) {
    MPI_Isend(NULL, 0, MPI_INT, MPI_PROC_NULL, 0, WORLD, &requests[1]);
  }
}

static void deadlock(void) {
  if (rank == 0) MPI_Ssend(NULL, 0, MPI_INT, 1, 4, WORLD);
  if (rank == 1) MPI_Recv(NULL, 0, MPI_INT, 0, 5, WORLD, IGNORE);
  if (rank == 2) receive_from(3);
}

static void call_abort(void) {
  if (rank == 0) receive_from(1), puts("last words"), receive_from(1);
  if (rank == 1) send_to(0, 0), MPI_Abort(WORLD, number);
}

static void leave(void) {
  if (rank == 1) exit(number);
  MPI_Barrier(WORLD);
}

static void end_with_code(void) {
  MPI_Finalize();
  exit(rank == 1 ? number : 0);
}

static void overflow(void) {
  if (rank == 0) send_to(1, 0);
  if (rank == 1) MPI_Recv(&number, 1, MPI_INT, 0, 0, WORLD, IGNORE);
}

static void uncovered(void) {
  MPI_Win window;
  MPI_Win_create(&number, sizeof number, 1, MPI_INFO_NULL, WORLD, &window);
}

int main(int argc, char** argv) {
#define SCENARIO(name) \
  {                    \
    #name, name        \
  }
  const struct {
    const char* name;
    void (*run)(void);
  } scenarios[] = {SCENARIO(take_turns),      SCENARIO(sum),
                   SCENARIO(count_computing), SCENARIO(ring),
                   SCENARIO(chance),          SCENARIO(differ),
                   SCENARIO(send_name),       SCENARIO(send_long_doubles),
                   SCENARIO(count_files),     SCENARIO(crash),
                   SCENARIO(count_input),     SCENARIO(sleep_for_last),
                   SCENARIO(poll_for_last),   SCENARIO(wait_beside_sends),
                   SCENARIO(deadlock),        SCENARIO(call_abort),
                   SCENARIO(leave),           SCENARIO(end_with_code),
                   SCENARIO(overflow),        SCENARIO(uncovered)};
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(WORLD, &rank);
  PMPI_Comm_size(WORLD, &size);
  left = (rank + size - 1) % size, right = (rank + 1) % size;
  number = argc > 2 ? (int)strtol(argv[2], NULL, 10) : 0;
  for (size_t i = 0; i < sizeof scenarios / sizeof *scenarios; ++i) {
    if (strcmp(argv[1], scenarios[i].name) == 0) scenarios[i].run();
  }
  MPI_Finalize();
}
