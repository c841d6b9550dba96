#pragma once

#include <functional>

#include "remote/cuda/calls/library_call.h"
#include "remote/cuda/server/memory.h"

namespace gantry::cuda::server {

/// The node's own cuBLAS and cuFFT, each loaded when it is first called.
class Libraries {
 public:
  /// `find_stream` refuses a stream that does not exist.
  Libraries(Memory& memory, std::function<CUstream(Id)> find_stream)
      : memory_(memory), find_stream_(std::move(find_stream)) {}

  /// Unless `is_awaited`, a failure of the library is a Refusal.
  LibraryOutcome call(const request::CallLibrary& request, std::string_view tail, bool is_awaited);
  void clear();

 private:
  struct Handle {
    std::uint64_t word = 0;  ///< The library's own.
    Id stream = 0;
    std::uint64_t charged = 0;
    bool allocates_itself = true;
  };
  struct Loaded {
    void* library = nullptr;
    std::vector<void*> functions;
    std::unordered_map<Id, Handle> handles;
  };
  struct Invocation;

  Loaded& load(Library library);
  std::int64_t invoke(Library library, std::size_t number, const Words& words);
  void translate(Invocation& invocation, std::size_t index, std::string_view& cells);
  bool fits_pointer_mode(const Invocation& invocation);
  bool charge_plan(Handle& plan);
  void destroy(Library library, Handle& handle);

  Memory& memory_;
  std::function<CUstream(Id)> find_stream_;
  std::array<Loaded, 2> loaded_;
};

}  // namespace gantry::cuda::server
