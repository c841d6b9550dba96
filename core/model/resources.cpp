#include "core/model/resources.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/units.h"

namespace gantry {

std::string_view name_of(Column column) {
  constexpr PerColumn<std::string_view> kNames{
      {"cpu", "memory", "gpu", "gpu_memory", "disk", "network"}};
  return kNames[column];
}

Amounts& operator+=(Amounts& sum, const Amounts& more) {
  for (const Column column : kColumns) sum[column] += more[column];
  return sum;
}

Amounts& operator-=(Amounts& sum, const Amounts& less) {
  for (const Column column : kColumns) sum[column] -= less[column];
  return sum;
}

double in_natural_units(Column column, std::int64_t amount) {
  const bool in_millionths = column == Column::kCpu || column == Column::kGpu;
  return static_cast<double>(amount) / (in_millionths ? kWhole : 1);
}

std::string describe(Column column, std::int64_t amount) {
  const double number = in_natural_units(column, amount);
  const std::string_view plural = amount == kWhole ? "" : "s";
  if (column == Column::kCpu) return fmt::format("{:g} core{}", number, plural);
  if (column == Column::kGpu) return fmt::format("{:g} GPU{}", number, plural);
  if (column == Column::kMemory) return format_size({amount}) + " of memory";
  if (column == Column::kGpuMemory) return format_size({amount}) + " of GPU memory";
  return fmt::format("{:g} MB/s of {}", number / 1e6, name_of(column));
}

std::int64_t Cell::of(std::int64_t capacity) const {
  if (!is_share) return value;
  // In two parts, because bytes times millionths can pass 64 bits.
  return capacity / kWhole * value + capacity % kWhole * value / kWhole;
}

bool Demand::needs_gpu() const {
  return cells[Column::kGpu].value > 0 || cells[Column::kGpuMemory].value > 0;
}

Amounts Demand::of(const Amounts& capacity) const {
  Amounts amounts;
  for (const Column column : kColumns) amounts[column] = cells[column].of(capacity[column]);
  return amounts;
}

Amounts Node::capacity(const Gpu* gpu) const {
  return {
      {cores * kWhole, memory.count, gpu ? kWhole : 0, gpu ? gpu->memory.count : 0, disk, network}};
}

Amounts Node::total() const {
  Amounts sum = capacity();
  for (const Gpu& gpu : gpus) {
    sum[Column::kGpu] += kWhole;
    sum[Column::kGpuMemory] += gpu.memory.count;
  }
  return sum;
}

Node limited(Node node, const Limits& limits) {
  node.cores = limits.cores.value_or(node.cores);
  node.memory = limits.memory.value_or(node.memory);
  node.disk = limits.disk.value_or(node.disk);
  node.network = limits.network.value_or(node.network);
  for (Gpu& gpu : node.gpus) {
    gpu.memory = std::min(gpu.memory, limits.gpu_memory.value_or(gpu.memory));
    gpu.installed = std::min(gpu.installed, limits.gpu_memory.value_or(gpu.installed));
  }
  return node;
}

}  // namespace gantry
