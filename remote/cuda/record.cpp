#include "remote/cuda/record.h"

#include <fcntl.h>

#include <algorithm>
#include <memory>

#include "core/base/descriptor.h"
#include "core/base/error.h"

namespace gantry::cuda {
namespace {

/// Two of these can be added up.
bool is_in_range(const Phase& phase) {
  constexpr std::int64_t kMost = std::int64_t{1} << 62;
  return std::ranges::all_of(
      std::array{phase.calls, phase.round_trips, phase.bytes_sent, phase.bytes_received,
                 phase.sending.count(), phase.waiting.count(), phase.serving.count(),
                 phase.answering.count()},
      [](std::int64_t value) { return -kMost < value && value < kMost; });
}

Error damaged(const std::filesystem::path& file) {
  return Error("`{}` is not a record of CUDA calls, or is damaged. Record the run again.",
               file.string());
}

}  // namespace

std::vector<DeviceRecord> read_record(const std::filesystem::path& file) {
  std::vector<DeviceRecord> devices;
  if (!std::filesystem::exists(file)) return devices;
  const Descriptor input = open_file(file, O_RDONLY);
  const auto section = std::make_unique<RecordSection>();
  while (const std::size_t size =
             read_up_to(input, reinterpret_cast<char*>(section.get()), sizeof *section, file)) {
    if (size != sizeof *section || section->magic != RecordSection::kMagic ||
        section->count > kMostPhases) {
      throw damaged(file);
    }
    DeviceRecord& device = devices.emplace_back();
    device.started = section->started;
    device.ended = section->ended;
    device.phases.assign(section->phases.begin(), section->phases.begin() + section->count);
    if (!device.phases.empty()) device.total.start = device.phases.front().start;
    for (const Phase& phase : device.phases) {
      if (!is_in_range(phase) || !is_in_range(device.total)) throw damaged(file);
      device.total += phase;
    }
  }
  return devices;
}

}  // namespace gantry::cuda
