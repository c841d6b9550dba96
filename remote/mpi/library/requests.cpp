// Requests, and the calls that complete them.
#include "remote/mpi/library/requests.h"

#include <algorithm>
#include <utility>

GANTRY_MPI_OBJECT(request, 256) ompi_request_null;

namespace gantry::mpi {
namespace {

struct Request {
  std::optional<Transfer> active;
  std::function<Transfer()> start{};  ///< Only for a persistent one.
};
using Requests = Handles<MPI_Request, Request>;

Request& request_of(MPI_Request handle) {
  const auto found = the<Requests>().find(handle);
  require(found != nullptr, MPI_ERR_REQUEST, "a request is null, completed or freed");
  return *found;
}

/// Null for a null or inactive request.
Transfer* transfer_of(MPI_Request handle) {
  if (handle == MPI_REQUEST_NULL) return nullptr;
  auto& active = request_of(handle).active;
  return active ? &*active : nullptr;
}

/// All but the error field, which only calls that complete several requests set.
void set_status(MPI_Status* status, int source, int tag, std::size_t bytes, bool is_cancelled) {
  if (status != MPI_STATUS_IGNORE) *status = {source, tag, status->MPI_ERROR, is_cancelled, bytes};
}

void set_empty(MPI_Status* status) {
  if (status != MPI_STATUS_IGNORE) *status = {MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_SUCCESS, 0, 0};
}

/// Whether one of the requests is done, or none is active. Or else whether all are done.
enum class Until { any, all };

bool progress(std::span<const MPI_Request> handles, Until until, bool waits) {
  for (std::vector<Wanted> wanted;; wanted.clear()) {
    bool has_done = false;
    for (MPI_Request handle : handles) {
      const Transfer* transfer = transfer_of(handle);
      if (transfer == nullptr) continue;
      if (!transfer->is_done()) wanted.push_back(transfer->receive->wanted);
      has_done = has_done || transfer->is_done();
    }
    if (wanted.empty()) return true;
    if (has_done && until == Until::any) {
      // Sends are done at once, so a loop that keeps adding one would never see a receive end.
      constexpr int kShortcuts = 16;
      static unsigned calls = 0;
      if (++calls % kShortcuts == 0) take_messages(wanted, false);
      return true;
    }
    if (!take_messages(wanted, waits)) return false;
  }
}

/// The calls that complete requests. An error goes to the handler of the request's communicator.
class Completion {
 public:
  template <class Body>
  static int run(const char* name, Body body) {
    Completion completion;
    const int code = call(name, [&] { body(completion); });
    return code != MPI_SUCCESS ? code : completion.code_;
  }

  void one(MPI_Request& handle, MPI_Status* status) {
    if (const auto failure = complete(handle, status)) code_ = mpi::handle(*failure, comm_);
  }

  bool any(std::span<MPI_Request> handles, bool waits, int* index, MPI_Status* status) {
    *index = MPI_UNDEFINED;
    if (!progress(handles, Until::any, waits)) return false;
    const auto found = std::ranges::find_if(handles, is_active_and_done);
    if (found == handles.end()) {
      set_empty(status);
    } else {
      *index = static_cast<int>(found - handles.begin());
      one(*found, status);
    }
    return true;
  }

  void all(std::span<MPI_Request> handles, MPI_Status* statuses) {
    for (std::size_t i = 0; i < handles.size(); ++i) among_several(handles[i], statuses, i);
  }

  int some(std::span<MPI_Request> handles, bool waits, int* indices, MPI_Status* statuses) {
    if (!progress(handles, Until::any, waits)) return 0;
    int count = 0;
    for (int i = 0; i < std::ssize(handles); ++i) {
      if (!is_active_and_done(handles[i])) continue;
      indices[count] = i;
      among_several(handles[i], statuses, count++);
    }
    return count == 0 ? MPI_UNDEFINED : count;
  }

 private:
  static bool is_active_and_done(MPI_Request handle) {
    const Transfer* transfer = transfer_of(handle);
    return transfer != nullptr && transfer->is_done();
  }

  std::optional<Failure> complete(MPI_Request& handle, MPI_Status* status) {
    if (transfer_of(handle) == nullptr) {
      set_empty(status);
      return {};
    }
    Request& request = request_of(handle);
    const Transfer transfer = *std::exchange(request.active, std::nullopt);
    if (!request.start) the<Requests>().remove(std::exchange(handle, MPI_REQUEST_NULL));
    try {
      finish(transfer, status);
      return {};
    } catch (const Failure& failure) {
      comm_ = transfer.comm;
      return failure;
    }
  }

  void among_several(MPI_Request& handle, MPI_Status* statuses, std::size_t slot) {
    MPI_Status* status = statuses == MPI_STATUSES_IGNORE ? MPI_STATUS_IGNORE : &statuses[slot];
    const auto failure = complete(handle, status);
    if (status != MPI_STATUS_IGNORE) status->MPI_ERROR = failure ? failure->code : MPI_SUCCESS;
    if (!failure || code_ != MPI_SUCCESS) return;
    mpi::handle(*failure, comm_);
    code_ = MPI_ERR_IN_STATUS;
  }

  MPI_Comm comm_ = MPI_COMM_WORLD;
  int code_ = MPI_SUCCESS;
};

void start(MPI_Request handle) {
  Request& request = request_of(handle);
  require(request.start && !request.active, MPI_ERR_REQUEST,
          "the request is active, or not persistent");
  request.active = request.start();
}

}  // namespace

void describe(const std::optional<Envelope>& envelope, const Group& group, MPI_Status* status) {
  if (!envelope) return set_status(status, MPI_PROC_NULL, MPI_ANY_TAG, 0, false);
  set_status(status, group.rank_of(envelope->from), envelope->tag, envelope->bytes, false);
}

void finish(const Transfer& transfer, MPI_Status* status) {
  if (transfer.receive) wait_for(*transfer.receive);
  if (!transfer.group || transfer.is_cancelled) {
    return set_status(status, MPI_ANY_SOURCE, MPI_ANY_TAG, 0, transfer.is_cancelled);
  }
  if (!transfer.receive) return describe({}, *transfer.group, status);
  const Envelope& envelope = *transfer.receive->matched;
  describe(envelope, *transfer.group, status);
  if (const std::size_t room = transfer.receive->buffer.bytes(); envelope.bytes > room) {
    throw Failure{MPI_ERR_TRUNCATE, "rank " + std::to_string(envelope.from) + " sent " +
                                        std::to_string(envelope.bytes) +
                                        " bytes, and the buffer has room for " +
                                        std::to_string(room)};
  }
}

MPI_Request request_for(Transfer transfer) {
  return the<Requests>().add(std::make_shared<Request>(std::move(transfer)));
}

MPI_Request persistent_request(std::function<Transfer()> start) {
  return the<Requests>().add(std::make_shared<Request>(std::nullopt, std::move(start)));
}

}  // namespace gantry::mpi

using namespace gantry::mpi;

int MPI_Wait(MPI_Request* request, MPI_Status* status) {
  return Completion::run(__func__, [&](Completion& complete) { complete.one(*request, status); });
}

int MPI_Test(MPI_Request* request, int* flag, MPI_Status* status) {
  return Completion::run(__func__, [&](Completion& complete) {
    *flag = progress({request, 1}, Until::all, false);
    if (*flag != 0) complete.one(*request, status);
  });
}

int MPI_Waitall(int count, MPI_Request requests[], MPI_Status* statuses) {
  return Completion::run(
      __func__, [&](Completion& complete) { complete.all(array_of(requests, count), statuses); });
}

int MPI_Testall(int count, MPI_Request requests[], int* flag, MPI_Status statuses[]) {
  return Completion::run(__func__, [&](Completion& complete) {
    *flag = progress(array_of(requests, count), Until::all, false);
    if (*flag != 0) complete.all(array_of(requests, count), statuses);
  });
}

int MPI_Waitany(int count, MPI_Request requests[], int* index, MPI_Status* status) {
  return Completion::run(__func__, [&](Completion& complete) {
    complete.any(array_of(requests, count), true, index, status);
  });
}

int MPI_Testany(int count, MPI_Request requests[], int* index, int* flag, MPI_Status* status) {
  return Completion::run(__func__, [&](Completion& complete) {
    *flag = complete.any(array_of(requests, count), false, index, status);
  });
}

int MPI_Waitsome(int incount, MPI_Request requests[], int* outcount, int indices[],
                 MPI_Status statuses[]) {
  return Completion::run(__func__, [&](Completion& complete) {
    *outcount = complete.some(array_of(requests, incount), true, indices, statuses);
  });
}

int MPI_Testsome(int incount, MPI_Request requests[], int* outcount, int indices[],
                 MPI_Status statuses[]) {
  return Completion::run(__func__, [&](Completion& complete) {
    *outcount = complete.some(array_of(requests, incount), false, indices, statuses);
  });
}

int MPI_Request_get_status(MPI_Request request, int* flag, MPI_Status* status) {
  return call(__func__, [&] {
    *flag = progress({&request, 1}, Until::all, false);
    const Transfer* transfer = transfer_of(request);
    if (*flag != 0) transfer ? finish(*transfer, status) : set_empty(status);
  });
}

int MPI_Request_free(MPI_Request* request) {
  return call(__func__, [&] {
    request_of(*request);
    the<Requests>().remove(std::exchange(*request, MPI_REQUEST_NULL));
  });
}

int MPI_Cancel(MPI_Request* request) {
  return call(__func__, [&] {
    // A send has left already, and so completes as usual.
    auto& active = request_of(*request).active;
    if (!active || !active->group || !withdraw(active->receive)) return;
    active->receive = nullptr;
    active->is_cancelled = true;
  });
}

int MPI_Test_cancelled(const MPI_Status* status, int* flag) {
  return call(__func__, [&] { *flag = status->_cancelled; });
}

int MPI_Start(MPI_Request* request) {
  return call(__func__, [&] { start(*request); });
}

int MPI_Startall(int count, MPI_Request requests[]) {
  return call(__func__, [&] { std::ranges::for_each(array_of(requests, count), start); });
}
