// The client's memory on the GPU, within its limit. cuMemAlloc would choose addresses that the
// client or another server may be using, so memory is mapped into one reserved range instead.
#pragma once

#include <unordered_map>

#include "remote/cuda/server/driver.h"
#include "remote/cuda/server/gaps.h"
#include "remote/cuda/wire/protocol.h"

namespace gantry::cuda::server {

/// One end of a copy, as the driver wants it.
struct Spot {
  Place place;
  CUarray array = nullptr;
  char* host = nullptr;  ///< Packed rows, if it is on the host.
};

class Memory {
 public:
  Memory(const Driver& driver, std::uint64_t limit);

  /// Replaces the range, which must be unused. The old one is kept, so the driver gives another.
  Range reserve(std::uint64_t wish);
  std::uint64_t allocate(std::uint64_t size);
  /// No queued work may still use it.
  void free(std::uint64_t address);
  void add_variable(Range range) { variables_[range.address] = range.size; }

  void create_array(Id id, const ArrayShape& shape);
  void destroy_array(Id id);
  CUarray array(Id id) { return entry_in(arrays_, id).handle; }

  /// Refuses a box that is empty, or is not inside one allocation, variable or array.
  Spot checked(const Place& place, Extent extent);
  /// Whether the address can only be the GPU's.
  bool is_on_device(std::uint64_t address) const;

  /// For memory that the driver or a library allocates. Refuses what exceeds the limit.
  void recharge(std::uint64_t& charged, std::uint64_t bytes);
  std::uint64_t total() const { return total_; }
  MemoryFacts measure() const;
  /// Frees everything. The other holders of charges must have forgotten them.
  void clear();

 private:
  struct Block {
    std::uint64_t size, charged;
    std::optional<Gaps> shares;  ///< Of a page that holds small allocations.
  };
  struct Array {
    CUarray handle;
    ArrayShape shape;
    std::uint64_t charged;
  };

  std::map<std::uint64_t, Block>::iterator map_block(std::uint64_t size);

  const Driver& driver_;
  CUmemAllocationProp kind_{};
  std::uint64_t limit_, total_ = 0, page_ = 0, charged_ = 0;
  int reservations_ = 0;
  Range range_;
  Gaps gaps_;
  std::map<std::uint64_t, Block> blocks_;
  Ranges allocations_, variables_;
  std::unordered_map<Id, Array> arrays_;
};

void enqueue_copy(const Driver& driver, const Spot& to, const Spot& from, Extent extent,
                  CUstream stream);

}  // namespace gantry::cuda::server
