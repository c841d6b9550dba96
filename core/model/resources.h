// What a node has and a task takes. All are integers, so sums are exact and schedules repeat.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/bytes.h"

namespace gantry {

enum class Column { kCpu, kMemory, kGpu, kGpuMemory, kDisk, kNetwork };

inline constexpr std::array kColumns{Column::kCpu,       Column::kMemory, Column::kGpu,
                                     Column::kGpuMemory, Column::kDisk,   Column::kNetwork};

/// As in a table's header.
std::string_view name_of(Column column);

/// These columns are summed for each GPU, and the others for the node.
constexpr bool is_per_gpu(Column column) {
  return column == Column::kGpu || column == Column::kGpuMemory;
}

template <class T>
struct PerColumn {
  std::array<T, kColumns.size()> values{};

  T& operator[](Column column) { return values[static_cast<std::size_t>(column)]; }
  const T& operator[](Column column) const { return values[static_cast<std::size_t>(column)]; }
  bool operator==(const PerColumn&) const = default;
};

/// One core, one GPU, or 100% of anything.
inline constexpr std::int64_t kWhole = 1'000'000;

/// Millionths of a core and of a GPU, bytes of memory, and bytes per second of disk and network.
using Amounts = PerColumn<std::int64_t>;

Amounts& operator+=(Amounts& sum, const Amounts& more);
Amounts& operator-=(Amounts& sum, const Amounts& less);

/// In cores, GPUs, bytes or bytes per second.
double in_natural_units(Column column, std::int64_t amount);

/// "2 cores", "1.5 GiB of GPU memory"
std::string describe(Column column, std::int64_t amount);

/// An amount, or a share of a capacity that is known only when the task is placed.
struct Cell {
  std::int64_t value = 0;
  bool is_share = false;  ///< Then `value` is in millionths.

  std::int64_t of(std::int64_t capacity) const;
  bool operator==(const Cell&) const = default;
};

struct Demand {
  PerColumn<Cell> cells{};
  /// Above 1, the task may be given idle cores beyond its `cpu` cell, up to this many in all.
  int useful_cores = 1;

  bool needs_gpu() const;
  Amounts of(const Amounts& capacity) const;
  bool operator==(const Demand&) const = default;
};

struct Gpu {
  std::string uuid;  ///< Empty for a GPU that the user declared and no driver reports.
  std::string name;
  Bytes memory;
  bool is_exclusive = false;  ///< Its driver admits one process at a time.
  Bytes installed{};          ///< With what is not free. Zero where it is not known.
};

/// The machine that hosts the engine.
inline constexpr std::string_view kLocalNode = "local";

/// A machine, as far as a run may use it.
struct Node {
  int cores = 1;
  Bytes memory{};
  // Bytes per second. They matter only to tables that give rates rather than percentages.
  std::int64_t disk = 500'000'000;     ///< A SATA solid-state disk.
  std::int64_t network = 125'000'000;  ///< Gigabit Ethernet.
  std::vector<Gpu> gpus{};
  std::string name{kLocalNode};
  std::int64_t speed = kWhole;  ///< In millionths. At twice the speed a task takes half as long.

  /// What a task sees on `gpu`, or on no GPU.
  Amounts capacity(const Gpu* gpu = nullptr) const;
  /// With all GPUs summed.
  Amounts total() const;
};

/// What the user says instead of what is measured.
struct Limits {
  std::optional<int> cores;
  std::optional<Bytes> memory;
  std::optional<Bytes> gpu_memory;  ///< For each GPU. It can only lower what is free.
  std::optional<std::int64_t> disk;
  std::optional<std::int64_t> network;
};

Node limited(Node node, const Limits& limits);

}  // namespace gantry
