// Point to point. The host logs every message, so every send but a synchronous one is buffered.
#include <utility>

#include "remote/mpi/library/requests.h"

namespace gantry::mpi {
namespace {

static_assert(kAny == MPI_ANY_SOURCE);
static_assert(kAny == MPI_ANY_TAG);

/// MPI_PROC_NULL stays as it is.
int peer_in_world(const Communicator& comm, int rank) {
  if (rank == MPI_PROC_NULL) return rank;
  if (rank >= 0 && rank < comm.size()) return comm.group->in_world(rank);
  throw Failure{MPI_ERR_RANK, "there is no rank " + std::to_string(rank) +
                                  " in a communicator of " + std::to_string(comm.size())};
}

Wanted wanted_from(int source, int tag, const Communicator& comm) {
  require(tag >= 0 || tag == MPI_ANY_TAG, MPI_ERR_TAG, "the tag is negative");
  return {source == MPI_ANY_SOURCE ? kAny : peer_in_world(comm, source), tag, comm.context};
}

/// Checks a send's arguments, and gives what starts it.
auto sending(const Buffer& buffer, int dest, int tag, MPI_Comm comm,
             Purpose purpose = Purpose::point) {
  const auto known = communicator(comm);
  require(tag >= 0, MPI_ERR_TAG, "the tag is negative");
  const Envelope envelope{
      .to = peer_in_world(*known, dest), .tag = tag, .purpose = purpose, .context = known->context};
  return [=] {
    return Transfer{comm, nullptr, dest == MPI_PROC_NULL ? nullptr : send(envelope, buffer)};
  };
}

auto receiving(const Buffer& buffer, int source, int tag, MPI_Comm comm) {
  const auto known = communicator(comm);
  return [=, wanted = wanted_from(source, tag, *known), group = known->group] {
    return Transfer{comm, group, source == MPI_PROC_NULL ? nullptr : post(wanted, buffer)};
  };
}

enum class Form { blocking, immediate, persistent };

template <class Start>
void begin(Form form, const Start& start, MPI_Request* request, MPI_Status* status) {
  if (form == Form::blocking) return finish(start(), status);
  require(request != nullptr, MPI_ERR_REQUEST, "the request is a null pointer");
  *request = form == Form::immediate ? request_for(start()) : persistent_request(start);
}

int send_as(const char* name, Form form, Purpose purpose, const void* buf, int count,
            MPI_Datatype type, int dest, int tag, MPI_Comm comm, MPI_Request* request) {
  return call(name, comm, [&] {
    begin(form, sending({buf, count, type}, dest, tag, comm, purpose), request, MPI_STATUS_IGNORE);
  });
}

int receive_as(const char* name, Form form, void* buf, int count, MPI_Datatype type, int source,
               int tag, MPI_Comm comm, MPI_Request* request, MPI_Status* status) {
  return call(name, comm, [&] {
    begin(form, receiving({buf, count, type}, source, tag, comm), request, status);
  });
}

void exchange(const Buffer& out, int dest, int sendtag, const Buffer& in, int source, int recvtag,
              MPI_Comm comm, MPI_Status* status) {
  const auto start_receive = receiving(in, source, recvtag, comm);
  sending(out, dest, sendtag, comm)();
  finish(start_receive(), status);
}

bool probe(int source, int tag, MPI_Comm comm, bool waits, MPI_Status* status) {
  const auto known = communicator(comm);
  const Wanted wanted = wanted_from(source, tag, *known);
  std::optional<Envelope> found;
  while (source != MPI_PROC_NULL && !(found = find_unexpected(wanted))) {
    if (!take_messages({&wanted, 1}, waits)) return false;
  }
  describe(found, *known->group, status);
  return true;
}

/// Only kept to be given back.
std::pair<void*, int> attached;

}  // namespace
}  // namespace gantry::mpi

using namespace gantry::mpi;

/// One mode of sending, in its blocking, immediate and persistent forms.
#define GANTRY_MPI_SENDS(blocking_name, immediate_name, purpose)                                   \
  int blocking_name(const void* buf, int count, MPI_Datatype type, int dest, int tag,              \
                    MPI_Comm comm) {                                                               \
    return send_as(__func__, Form::blocking, purpose, buf, count, type, dest, tag, comm, nullptr); \
  }                                                                                                \
  int immediate_name(const void* buf, int count, MPI_Datatype type, int dest, int tag,             \
                     MPI_Comm comm, MPI_Request* request) {                                        \
    return send_as(__func__, Form::immediate, purpose, buf, count, type, dest, tag, comm,          \
                   request);                                                                       \
  }                                                                                                \
  int blocking_name##_init(const void* buf, int count, MPI_Datatype type, int dest, int tag,       \
                           MPI_Comm comm, MPI_Request* request) {                                  \
    return send_as(__func__, Form::persistent, purpose, buf, count, type, dest, tag, comm,         \
                   request);                                                                       \
  }

GANTRY_MPI_SENDS(MPI_Send, MPI_Isend, Purpose::point)
GANTRY_MPI_SENDS(MPI_Bsend, MPI_Ibsend, Purpose::point)
GANTRY_MPI_SENDS(MPI_Rsend, MPI_Irsend, Purpose::point)
GANTRY_MPI_SENDS(MPI_Ssend, MPI_Issend, Purpose::synchronous)

int MPI_Recv(void* buf, int count, MPI_Datatype type, int source, int tag, MPI_Comm comm,
             MPI_Status* status) {
  return receive_as(__func__, Form::blocking, buf, count, type, source, tag, comm, nullptr, status);
}

int MPI_Irecv(void* buf, int count, MPI_Datatype type, int source, int tag, MPI_Comm comm,
              MPI_Request* request) {
  return receive_as(__func__, Form::immediate, buf, count, type, source, tag, comm, request,
                    nullptr);
}

int MPI_Recv_init(void* buf, int count, MPI_Datatype type, int source, int tag, MPI_Comm comm,
                  MPI_Request* request) {
  return receive_as(__func__, Form::persistent, buf, count, type, source, tag, comm, request,
                    nullptr);
}

int MPI_Sendrecv(const void* sendbuf, int sendcount, MPI_Datatype sendtype, int dest, int sendtag,
                 void* recvbuf, int recvcount, MPI_Datatype recvtype, int source, int recvtag,
                 MPI_Comm comm, MPI_Status* status) {
  return call(__func__, comm, [&] {
    exchange({sendbuf, sendcount, sendtype}, dest, sendtag, {recvbuf, recvcount, recvtype}, source,
             recvtag, comm, status);
  });
}

int MPI_Sendrecv_replace(void* buf, int count, MPI_Datatype type, int dest, int sendtag, int source,
                         int recvtag, MPI_Comm comm, MPI_Status* status) {
  return call(__func__, comm, [&] {
    const Buffer buffer(buf, count, type);
    exchange(buffer, dest, sendtag, buffer, source, recvtag, comm, status);
  });
}

int MPI_Probe(int source, int tag, MPI_Comm comm, MPI_Status* status) {
  return call(__func__, comm, [&] { probe(source, tag, comm, true, status); });
}

int MPI_Iprobe(int source, int tag, MPI_Comm comm, int* flag, MPI_Status* status) {
  return call(__func__, comm, [&] { *flag = probe(source, tag, comm, false, status); });
}

int MPI_Buffer_attach(void* buffer, int size) {
  return call(__func__, [&] { attached = {buffer, size}; });
}

int MPI_Buffer_detach(void* buffer, int* size) {
  return call(__func__,
              [&] { std::tie(*static_cast<void**>(buffer), *size) = std::exchange(attached, {}); });
}
