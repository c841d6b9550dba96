// The lock, errors and their handlers.
#include "remote/mpi/library/call.h"

#include <mutex>
#include <utility>

#include "remote/mpi/library/communicators.h"

GANTRY_MPI_OBJECT(errhandler, 1024)
ompi_mpi_errhandler_null, ompi_mpi_errors_are_fatal, ompi_mpi_errors_return,
    ompi_mpi_errors_throw_exceptions;

namespace gantry::mpi {
namespace {

/// Recursive, because the program's operations and handlers may call MPI.
std::recursive_mutex lock;

struct Handler {
  MPI_Comm_errhandler_function* function = nullptr;
};
using Handlers = Handles<MPI_Errhandler, Handler>;

/// In the words of Open MPI, which programs print.
std::string_view error_text(int code) {
  static constexpr std::array<std::string_view, MPI_ERR_PENDING + 1> kTexts{
      "MPI_SUCCESS: no errors",
      "MPI_ERR_BUFFER: invalid buffer pointer",
      "MPI_ERR_COUNT: invalid count argument",
      "MPI_ERR_TYPE: invalid datatype",
      "MPI_ERR_TAG: invalid tag",
      "MPI_ERR_COMM: invalid communicator",
      "MPI_ERR_RANK: invalid rank",
      "MPI_ERR_REQUEST: invalid request",
      "MPI_ERR_ROOT: invalid root",
      "MPI_ERR_GROUP: invalid group",
      "MPI_ERR_OP: invalid reduce operation",
      "MPI_ERR_TOPOLOGY: invalid communicator topology",
      "MPI_ERR_DIMS: invalid topology dimension",
      "MPI_ERR_ARG: invalid argument of some other kind",
      "MPI_ERR_UNKNOWN: unknown error",
      "MPI_ERR_TRUNCATE: message truncated",
      "MPI_ERR_OTHER: known error not in list",
      "MPI_ERR_INTERN: internal error",
      "MPI_ERR_IN_STATUS: error code in status",
      "MPI_ERR_PENDING: pending request"};
  if (code == MPI_ERR_KEYVAL) return "MPI_ERR_KEYVAL: invalid key value";
  if (code == MPI_ERR_NO_MEM) return "MPI_ERR_NO_MEM: out of memory";
  return kTexts[code >= 0 && code <= MPI_ERR_PENDING ? code : MPI_ERR_UNKNOWN];
}

}  // namespace

Phase phase = Phase::before;

Entry::Entry(const char* name) {
  lock.lock();
  outer_ = std::exchange(current_call, name);
}

Entry::~Entry() {
  current_call = outer_;
  lock.unlock();
}

void require_running() {
  if (phase == Phase::running) return;
  stop(1, std::string("called ") + current_call +
              (phase == Phase::before ? " before MPI_Init." : " after MPI_Finalize."));
}

int handle(const Failure& failure, MPI_Comm comm) {
  if (!is_communicator(comm)) comm = MPI_COMM_WORLD;
  MPI_Errhandler handler = communicator(comm)->handler;
  int code = failure.code;
  if (const auto own = the<Handlers>().find(handler)) {
    own->function(&comm, &code);
  } else if (handler != MPI_ERRORS_RETURN) {
    const std::string_view text = error_text(code);
    stop(code, std::string("failed in ") + current_call + " with " +
                   std::string(text.substr(0, text.find(':'))) + ": " + failure.cause + ".");
  }
  return failure.code;
}

void give_text(std::string_view text, std::size_t room, char* into, int* length) {
  *length = static_cast<int>(text.copy(into, room - 1));
  into[*length] = '\0';
}

}  // namespace gantry::mpi

using namespace gantry::mpi;

int MPI_Comm_create_errhandler(MPI_Comm_errhandler_function* function, MPI_Errhandler* errhandler) {
  return call(__func__,
              [&] { *errhandler = the<Handlers>().add(std::make_shared<Handler>(function)); });
}

int MPI_Comm_set_errhandler(MPI_Comm comm, MPI_Errhandler errhandler) {
  return call(__func__, comm, [&] {
    require(errhandler != MPI_ERRHANDLER_NULL, MPI_ERR_ARG, "the handler is MPI_ERRHANDLER_NULL");
    communicator(comm)->handler = errhandler;
  });
}

int MPI_Comm_get_errhandler(MPI_Comm comm, MPI_Errhandler* handler) {
  return call(__func__, comm, [&] { *handler = communicator(comm)->handler; });
}

int MPI_Comm_call_errhandler(MPI_Comm comm, int errorcode) {
  return call(__func__, comm, [&] { handle({errorcode, "the program raised it"}, comm); });
}

int MPI_Errhandler_free(MPI_Errhandler* errhandler) {
  // The handler itself stays, for the communicators that have it.
  return call(__func__, [&] { *errhandler = MPI_ERRHANDLER_NULL; });
}

int MPI_Error_string(int errorcode, char* string, int* resultlen) {
  give_text(error_text(errorcode), MPI_MAX_ERROR_STRING, string, resultlen);
  return MPI_SUCCESS;
}

int MPI_Error_class(int errorcode, int* errorclass) {
  *errorclass = errorcode;
  return MPI_SUCCESS;
}
