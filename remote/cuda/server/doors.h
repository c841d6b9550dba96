// The ways in which a server meets its one client (remote/cuda/setup.h). Failures are Errors.
#pragma once

#include <filesystem>

#include "remote/cuda/wire/channel.h"

namespace gantry::cuda::server {

/// Null if the other end left without a word, as a program that never calls CUDA does.
std::unique_ptr<Channel> meet_on(int input, int output);
std::unique_ptr<Channel> meet_at_socket(const std::filesystem::path& path);
std::unique_ptr<Channel> meet_over_tcp(const std::string& host);

}  // namespace gantry::cuda::server
