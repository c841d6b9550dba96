#include "remote/cuda/wire/protocol.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace gantry::cuda {

Hash hash_of(std::string_view image) {
  const XXH128_hash_t hash = XXH3_128bits(image.data(), image.size());
  return {hash.high64, hash.low64};
}

std::uint64_t fat_binary_size(std::string_view head) {
  struct Head {
    std::uint32_t magic;
    std::uint16_t version, head_size;
    std::uint64_t body_size;
  };
  constexpr std::uint32_t kMagic = 0xBA55ED50;
  if (head.size() < sizeof(Head)) return 0;
  const auto fields = take<Head>(head);
  return fields.magic == kMagic ? saturated_sum(fields.head_size, fields.body_size) : 0;
}

}  // namespace gantry::cuda
