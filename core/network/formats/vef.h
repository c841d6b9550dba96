// The VEF format of TraceLIB. docs/traffic.md says how its records are understood.
#pragma once

#include <filesystem>
#include <functional>

#include "core/network/cancel.h"
#include "core/network/trace.h"

namespace gantry::network {

/// VEF cannot say that a trace is incomplete. Each of its `lacks` follows this, after the records.
inline constexpr std::string_view kLackPrefix = "# Incomplete: ";

/// Reads a piece at a time, so `path` may be a pipe. Throws `Error` with the line and the cause.
Trace read_vef(const std::filesystem::path& path, const IsCancelled& is_cancelled = {});
/// `name` is for messages.
Trace parse_vef(const std::string& name, std::string_view text);

/// As VEF3, in nanoseconds. The file appears whole or not at all.
void write_vef(const Trace& trace, const std::filesystem::path& path);
/// The same text, a piece at a time.
void to_vef(const Trace& trace, const std::function<void(std::string_view)>& take);

}  // namespace gantry::network
