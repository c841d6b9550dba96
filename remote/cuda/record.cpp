#include "remote/cuda/record.h"

#include <fcntl.h>

#include <memory>

#include "core/base/descriptor.h"
#include "core/base/error.h"

namespace gantry::cuda {

std::vector<DeviceRecord> read_record(const std::filesystem::path& file) {
  std::vector<DeviceRecord> devices;
  if (!std::filesystem::exists(file)) return devices;
  const Descriptor input = open_file(file, O_RDONLY);
  const auto section = std::make_unique<RecordSection>();
  while (const std::size_t size =
             read_up_to(input, reinterpret_cast<char*>(section.get()), sizeof *section, file)) {
    if (size != sizeof *section || section->magic != RecordSection::kMagic ||
        section->count > kMostPhases) {
      throw Error("`{}` is not a record of CUDA calls, or is damaged. Record the run again.",
                  file.string());
    }
    DeviceRecord& device = devices.emplace_back();
    device.started = section->started;
    device.ended = section->ended;
    device.phases.assign(section->phases.begin(), section->phases.begin() + section->count);
    if (!device.phases.empty()) device.total.start = device.phases.front().start;
    for (const Phase& phase : device.phases) device.total += phase;
  }
  return devices;
}

}  // namespace gantry::cuda
