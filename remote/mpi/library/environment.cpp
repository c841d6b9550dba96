// Starting, ending, and questions about the run.
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "remote/mpi/library/communicators.h"
#include "remote/mpi/library/matching.h"

GANTRY_MPI_OBJECT(info, 256) ompi_mpi_info_null, ompi_mpi_info_env;
// No call takes these, but a program that names them must load.
GANTRY_MPI_OBJECT(message, 256) ompi_message_null, ompi_message_no_proc;
GANTRY_MPI_OBJECT(win, 512) ompi_mpi_win_null;
GANTRY_MPI_OBJECT(file, 1536) ompi_mpi_file_null;
MPI_Fint *MPI_F_STATUS_IGNORE, *MPI_F_STATUSES_IGNORE;

using namespace gantry::mpi;

namespace {

constexpr double kNanosecond = 1e-9;

int thread_level = MPI_THREAD_SINGLE;
pthread_t main_thread;

int initialise(const char* name, int level) {
  const Entry entry(name);
  if (phase != Phase::before) stop(1, std::string("called ") + name + " a second time.");
  // The order of several threads' calls could not be repeated in a rerun.
  thread_level = std::clamp<int>(level, MPI_THREAD_SINGLE, MPI_THREAD_SERIALIZED);
  main_thread = pthread_self();
  tell(Frame::Kind::init, getpid());
  phase = Phase::running;
  return MPI_SUCCESS;
}

}  // namespace

int MPI_Init(int* /*argc*/, char*** /*argv*/) { return initialise(__func__, MPI_THREAD_SINGLE); }

int MPI_Init_thread(int* /*argc*/, char*** /*argv*/, int required, int* provided) {
  initialise(__func__, required);
  *provided = thread_level;
  return MPI_SUCCESS;
}

int MPI_Finalize() {
  return call(__func__, [] {
    delete_attributes(MPI_COMM_SELF);
    take_leave();
    tell(Frame::Kind::finalize);
    phase = Phase::after;
  });
}

int MPI_Abort(MPI_Comm /*comm*/, int errorcode) {
  const Entry entry(__func__);
  stop(errorcode, "called MPI_Abort with code " + std::to_string(errorcode) + ".");
}

int MPI_Initialized(int* flag) {
  *flag = phase != Phase::before;
  return MPI_SUCCESS;
}

int MPI_Finalized(int* flag) {
  *flag = phase == Phase::after;
  return MPI_SUCCESS;
}

int MPI_Query_thread(int* provided) {
  return call(__func__, [&] { *provided = thread_level; });
}

int MPI_Is_thread_main(int* flag) {
  return call(__func__, [&] { *flag = pthread_equal(pthread_self(), main_thread) != 0; });
}

double MPI_Wtime() {
  const Entry entry(__func__);
  tell(Frame::Kind::time);
  return static_cast<double>(hear<Answer>()) * kNanosecond;
}

double MPI_Wtick() { return kNanosecond; }

int MPI_Get_version(int* version, int* subversion) {
  *version = MPI_VERSION;
  *subversion = MPI_SUBVERSION;
  return MPI_SUCCESS;
}

int MPI_Get_library_version(char* version, int* resultlen) {
  give_text("Gantry " GANTRY_VERSION ", in place of Open MPI 4", MPI_MAX_LIBRARY_VERSION_STRING,
            version, resultlen);
  return MPI_SUCCESS;
}

int MPI_Get_processor_name(char* name, int* resultlen) {
  std::array<char, MPI_MAX_PROCESSOR_NAME> host{};
  gethostname(host.data(), host.size() - 1);
  // Programs send the name on, so a rerun on another machine must get the first one.
  const Entry entry(__func__);
  for (std::size_t at = 0; at == 0 || host[at - 1] != '\0'; at += sizeof(Answer)) {
    tell(Frame::Kind::recall, 0, std::as_bytes(std::span(host).subspan(at, sizeof(Answer))));
    hear(&host[at], sizeof(Answer));
  }
  give_text(host.data(), host.size(), name, resultlen);
  return MPI_SUCCESS;
}

int MPI_Alloc_mem(MPI_Aint size, MPI_Info /*info*/, void* baseptr) {
  return call(__func__, [&] {
    require(size >= 0, MPI_ERR_ARG, "the size is negative");
    void* memory = std::malloc(size);
    if (memory == nullptr) throw std::bad_alloc();
    *static_cast<void**>(baseptr) = memory;
  });
}

int MPI_Free_mem(void* base) {
  return call(__func__, [&] { std::free(base); });
}

int MPI_Pcontrol(const int /*level*/, ...) { return MPI_SUCCESS; }
