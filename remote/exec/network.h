// Questions about numeric IP addresses.
#pragma once

#include <string>

namespace gantry::remote {

/// Whether one of this machine's interfaces has it. Nothing is sent.
bool is_own_address(const std::string& address);

/// Whether a TCP connection opens within a second or two. It is closed at once.
bool accepts_connections(const std::string& address, const std::string& port);

}  // namespace gantry::remote
