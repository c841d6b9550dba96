#include "core/network/formats/otf2.h"

#ifdef GANTRY_HAS_OTF2

#include <dlfcn.h>
#include <fcntl.h>
#include <otf2/otf2.h>

#include <exception>
#include <memory>
#include <mutex>

#include "core/base/descriptor.h"
#include "core/network/formats/mpi_events.h"

// The library's function of this name.
#define GANTRY_OTF2(name) reinterpret_cast<decltype(&OTF2_##name)>(symbol("OTF2_" #name))
// An object of the library's that is deleted with its scope.
#define GANTRY_OTF2_NEW(type) \
  Owned<OTF2_##type>(GANTRY_OTF2(type##_New)(), GANTRY_OTF2(type##_Delete))

namespace gantry::network {
namespace {

static_assert(OTF2_VERSION_MAJOR == 3);

template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

void* library() {
  static void* const kHandle = [] {
    void* debian = dlopen("libopen-trace-format2.so.10", RTLD_NOW);
    return debian ? debian : dlopen("libotf2.so.10", RTLD_NOW);
  }();
  return kHandle;
}

void* symbol(const char* name) {
  if (void* address = dlsym(library(), name)) return address;
  throw Error("OTF2's library lacks {}.", name);
}

/// Empty for those that move no data between ranks, such as freeing a communicator.
std::optional<Operation> operation_of(OTF2_CollectiveOp code) {
  switch (code) {
    case OTF2_COLLECTIVE_OP_BARRIER:
      return Operation::kBarrier;
    case OTF2_COLLECTIVE_OP_BCAST:
      return Operation::kBroadcast;
    case OTF2_COLLECTIVE_OP_GATHER:
    case OTF2_COLLECTIVE_OP_GATHERV:
      return Operation::kGather;
    case OTF2_COLLECTIVE_OP_SCATTER:
    case OTF2_COLLECTIVE_OP_SCATTERV:
      return Operation::kScatter;
    case OTF2_COLLECTIVE_OP_ALLGATHER:
    case OTF2_COLLECTIVE_OP_ALLGATHERV:
      return Operation::kAllgather;
    case OTF2_COLLECTIVE_OP_ALLTOALL:
    case OTF2_COLLECTIVE_OP_ALLTOALLV:
    case OTF2_COLLECTIVE_OP_ALLTOALLW:
    case OTF2_COLLECTIVE_OP_REDUCE_SCATTER:
    case OTF2_COLLECTIVE_OP_REDUCE_SCATTER_BLOCK:
      return Operation::kAllToAll;
    case OTF2_COLLECTIVE_OP_REDUCE:
      return Operation::kReduce;
    case OTF2_COLLECTIVE_OP_ALLREDUCE:
    case OTF2_COLLECTIVE_OP_SCAN:
    case OTF2_COLLECTIVE_OP_EXSCAN:
      return Operation::kAllreduce;
    default:
      if (code <= OTF2_COLLECTIVE_OP_DESTROY_HANDLE_AND_DEALLOCATE) return {};
      throw Error("Collective operation {} is unknown.", int{code});
  }
}

class Otf2Reader {
 public:
  Otf2Reader(const std::filesystem::path& anchor, const IsCancelled& is_cancelled)
      : name_(anchor),
        is_cancelled_(is_cancelled),
        archive_(GANTRY_OTF2(Reader_Open)(anchor.c_str())) {
    if (!archive_) throw Error("`{}` is not the anchor file of an OTF2 archive.", name_);
  }
  ~Otf2Reader() { close_(archive_); }

  Trace read() {
    check(GANTRY_OTF2(Reader_SetSerialCollectiveCallbacks)(archive_));
    read_definitions();
    char* creator = nullptr;
    check(GANTRY_OTF2(Reader_GetCreator)(archive_, &creator));
    definitions_.counts_each_receiver = creator && std::string_view(creator).starts_with("Score-P");
    std::free(creator);
    events_.emplace(name_, definitions_);
    for (const auto& [location, about] : definitions_.locations) {
      check(GANTRY_OTF2(Reader_SelectLocation)(archive_, location));
    }
    GANTRY_OTF2(Reader_OpenDefFiles)(archive_);  // An archive need not have them.
    check(GANTRY_OTF2(Reader_OpenEvtFiles)(archive_));
    for (const std::uint64_t location : definitions_.ranks) read_events(location);
    return std::move(*events_).finish();
  }

 private:
  /// An exception must not pass through the library.
  template <class Work>
  static OTF2_CallbackCode guarded(void* data, Work work) {
    Otf2Reader& reader = *static_cast<Otf2Reader*>(data);
    try {
      check_cancelled(reader.is_cancelled_, ++reader.count_);
      work(reader);
      return OTF2_CALLBACK_SUCCESS;
    } catch (...) {
      reader.failure_ = std::current_exception();
      return OTF2_CALLBACK_INTERRUPT;
    }
  }

  void check(OTF2_ErrorCode code) const {
    try {
      if (failure_) std::rethrow_exception(failure_);
    } catch (const Error& error) {
      throw Error("{}: {}, record {}: {}", name_, place_, count_, error.what());
    }
    if (code == OTF2_SUCCESS) return;
    throw Error("{} is cut off or damaged after record {} of {}: {}.", name_, count_, place_,
                GANTRY_OTF2(Error_GetDescription)(code));
  }

  void read_definitions() {
    const auto calls = GANTRY_OTF2_NEW(GlobalDefReaderCallbacks);
    GANTRY_OTF2(GlobalDefReaderCallbacks_SetClockPropertiesCallback)(
        calls.get(), [](void* data, std::uint64_t ticks, auto...) {
          return guarded(data, [=](Otf2Reader& r) { r.definitions_.ticks_per_second = ticks; });
        });
    GANTRY_OTF2(GlobalDefReaderCallbacks_SetStringCallback)(
        calls.get(), [](void* data, OTF2_StringRef self, const char* text) {
          return guarded(data, [=](Otf2Reader& r) { r.strings_[self] = text; });
        });
    GANTRY_OTF2(GlobalDefReaderCallbacks_SetRegionCallback)(
        calls.get(), [](void* data, OTF2_RegionRef self, OTF2_StringRef name, auto...) {
          return guarded(data,
                         [=](Otf2Reader& r) { r.definitions_.regions[self] = r.strings_[name]; });
        });
    GANTRY_OTF2(GlobalDefReaderCallbacks_SetLocationCallback)(
        calls.get(), [](void* data, OTF2_LocationRef self, OTF2_StringRef, OTF2_LocationType,
                        std::uint64_t events, auto) {
          return guarded(data, [=](Otf2Reader& r) { r.definitions_.locations[self] = events; });
        });
    GANTRY_OTF2(GlobalDefReaderCallbacks_SetGroupCallback)(
        calls.get(), [](void* data, OTF2_GroupRef self, OTF2_StringRef, OTF2_GroupType type,
                        OTF2_Paradigm paradigm, OTF2_GroupFlag flags, std::uint32_t count,
                        const std::uint64_t* members) {
          return guarded(data, [=](Otf2Reader& r) {
            if (paradigm != OTF2_PARADIGM_MPI) return;
            if (type == OTF2_GROUP_TYPE_COMM_LOCATIONS) {
              r.definitions_.ranks.assign(members, members + count);
            } else {
              r.groups_[self] = {{members, members + count},
                                 (flags & OTF2_GROUP_FLAG_GLOBAL_MEMBERS) != 0};
            }
          });
        });
    GANTRY_OTF2(GlobalDefReaderCallbacks_SetCommCallback)(
        calls.get(),
        [](void* data, OTF2_CommRef self, OTF2_StringRef, OTF2_GroupRef group, auto...) {
          return guarded(data, [=](Otf2Reader& r) { r.groups_of_communicators_[self] = group; });
        });
    OTF2_GlobalDefReader* source = GANTRY_OTF2(Reader_GetGlobalDefReader)(archive_);
    check(source
              ? GANTRY_OTF2(Reader_RegisterGlobalDefCallbacks)(archive_, source, calls.get(), this)
              : OTF2_ERROR_ENOENT);
    std::uint64_t count = 0;
    check(GANTRY_OTF2(Reader_ReadAllGlobalDefinitions)(archive_, source, &count));
    for (const auto& [communicator, group] : groups_of_communicators_) {
      if (groups_.contains(group)) definitions_.communicators[communicator] = &groups_.at(group);
    }
  }

  /// A callback that hands `Method` the event's time and its own fields.
  template <auto Method>
  static constexpr auto kPass = [](OTF2_LocationRef, OTF2_TimeStamp time, std::uint64_t, void* data,
                                   OTF2_AttributeList*, auto... fields) {
    return guarded(data, [=](Otf2Reader& r) { (r.*Method)(time, fields...); });
  };

  using Time = OTF2_TimeStamp;
  void enter(Time time, OTF2_RegionRef region) { events_->enter(time, region); }
  void leave(Time time, OTF2_RegionRef region) { events_->leave(time, region); }
  void send(Time time, std::uint32_t to, OTF2_CommRef group, std::uint32_t tag,
            std::uint64_t bytes) {
    events_->send(time, group, to, tag, bytes);
  }
  void receive(Time time, std::uint32_t from, OTF2_CommRef group, std::uint32_t tag,
               std::uint64_t) {
    events_->receive(time, group, from, tag);
  }
  void start_send(Time time, std::uint32_t to, OTF2_CommRef group, std::uint32_t tag,
                  std::uint64_t bytes, std::uint64_t) {
    send(time, to, group, tag, bytes);
  }
  void end_receive(Time time, std::uint32_t from, OTF2_CommRef group, std::uint32_t tag,
                   std::uint64_t bytes, std::uint64_t) {
    receive(time, from, group, tag, bytes);
  }
  void collective(Time time, OTF2_CollectiveOp code, OTF2_CommRef group, std::uint32_t root,
                  std::uint64_t sent, std::uint64_t received) {
    if (const auto operation = operation_of(code)) {
      events_->collective(time, group, *operation, root == OTF2_UNDEFINED_UINT32 ? 0 : root, sent,
                          received);
    }
  }

  void read_events(std::uint64_t location) {
    place_ = fmt::format("location {}", location);
    count_ = 0;
    std::uint64_t count = 0;
    // Local definitions map a location's numbers and times to the archive's.
    if (OTF2_DefReader* local = GANTRY_OTF2(Reader_GetDefReader)(archive_, location)) {
      check(GANTRY_OTF2(Reader_ReadAllLocalDefinitions)(archive_, local, &count));
      GANTRY_OTF2(Reader_CloseDefReader)(archive_, local);
    }
    const auto calls = GANTRY_OTF2_NEW(EvtReaderCallbacks);
    GANTRY_OTF2(EvtReaderCallbacks_SetEnterCallback)(calls.get(), kPass<&Otf2Reader::enter>);
    GANTRY_OTF2(EvtReaderCallbacks_SetLeaveCallback)(calls.get(), kPass<&Otf2Reader::leave>);
    GANTRY_OTF2(EvtReaderCallbacks_SetMpiSendCallback)(calls.get(), kPass<&Otf2Reader::send>);
    GANTRY_OTF2(EvtReaderCallbacks_SetMpiIsendCallback)(calls.get(),
                                                        kPass<&Otf2Reader::start_send>);
    GANTRY_OTF2(EvtReaderCallbacks_SetMpiRecvCallback)(calls.get(), kPass<&Otf2Reader::receive>);
    GANTRY_OTF2(EvtReaderCallbacks_SetMpiIrecvCallback)(calls.get(),
                                                        kPass<&Otf2Reader::end_receive>);
    GANTRY_OTF2(EvtReaderCallbacks_SetMpiCollectiveEndCallback)(calls.get(),
                                                                kPass<&Otf2Reader::collective>);
    OTF2_EvtReader* source = GANTRY_OTF2(Reader_GetEvtReader)(archive_, location);
    check(source ? GANTRY_OTF2(Reader_RegisterEvtCallbacks)(archive_, source, calls.get(), this)
                 : OTF2_ERROR_ENOENT);
    check(GANTRY_OTF2(Reader_ReadAllLocalEvents)(archive_, source, &count));
    GANTRY_OTF2(Reader_CloseEvtReader)(archive_, source);
    if (count < definitions_.locations[location]) check(OTF2_ERROR_END_OF_BUFFER);
    events_->end_rank();
  }

  std::string name_, place_ = "its definitions";
  const IsCancelled& is_cancelled_;
  const decltype(&OTF2_Reader_Close) close_ = GANTRY_OTF2(Reader_Close);
  OTF2_Reader* archive_;
  std::int64_t count_ = 0;
  std::exception_ptr failure_;
  std::map<OTF2_StringRef, std::string> strings_;
  std::map<OTF2_GroupRef, MpiGroup> groups_;
  std::map<OTF2_CommRef, OTF2_GroupRef> groups_of_communicators_;
  MpiDefinitions definitions_;
  std::optional<MpiEvents> events_;
};

}  // namespace

bool can_read_otf2() { return library() != nullptr; }

Trace read_otf2(const std::filesystem::path& anchor, const IsCancelled& is_cancelled) {
  if (!can_read_otf2()) {
    throw Error("`{}` needs the library of OTF2 3. On Debian, install libopen-trace-format2-10.",
                anchor.string());
  }
  open_file(anchor, O_RDONLY);
  // The library would print its own complaints.
  static std::once_flag silenced;
  std::call_once(silenced, [] {
    GANTRY_OTF2(Error_RegisterCallback)(
        [](void*, const char*, std::uint64_t, const char*, OTF2_ErrorCode code, const char*,
           va_list) { return code; },
        nullptr);
  });
  return Otf2Reader(anchor, is_cancelled).read();
}

}  // namespace gantry::network

#else

namespace gantry::network {

bool can_read_otf2() { return false; }

Trace read_otf2(const std::filesystem::path& anchor, const IsCancelled&) {
  throw Error(
      "`{}` is an OTF2 archive, and this Gantry was built without OTF2. On Debian, install "
      "libotf2-trace-dev and run `./gantry build`.",
      anchor.string());
}

}  // namespace gantry::network

#endif
