// How a forwarded program and its servers are started. One server process gives one GPU to one
// client, and exits when that client goes. A program that sees several GPUs has a server for each.
//
//   gantry-cuda-server [--memory-limit BYTES] [--cache FOLDER] WAY
//
// It serves the first GPU of CUDA_VISIBLE_DEVICES. Modules are kept in `--cache`. WAY is one of:
//
//   --stdio         The client is on standard input and output, which SSH can carry.
//   --socket PATH   Prints kReadyMark and a newline once it listens on that Unix socket.
//   --listen HOST   Listens on a free TCP port of that address, and prints kReadyMark, "PORT:KEY"
//                   and a newline. A connection without the key is dropped, and it goes on waiting.
//
// The last two stop listening when their client has come, and exit when standard input ends. The
// exit code is 0 when the client has gone, 1 after a failure, and 2 for a wrong call.
#pragma once

#include <sys/stat.h>

#include <string>
#include <string_view>

namespace gantry::cuda {

inline constexpr std::string_view kServerProgram = "gantry-cuda-server";
inline constexpr std::string_view kReadyMark = "gantry-cuda-ready ";

/// The replacement libraries, from program_folder(). It goes first in LD_LIBRARY_PATH. A program
/// with a DT_RPATH also needs them in LD_PRELOAD.
inline constexpr std::string_view kLibraryFolder = "../lib/gantry/cuda";

/// The client's devices in order, as addresses with commas between.
inline constexpr const char* kServersVariable = "GANTRY_CUDA_SERVERS";
/// A file for the client's record (remote/cuda/record.h). Without it nothing is recorded.
inline constexpr const char* kRecordVariable = "GANTRY_CUDA_RECORD";
/// Seconds without a sign of life after which a server counts as lost. The default is 30.
inline constexpr const char* kPatienceVariable = "GANTRY_CUDA_PATIENCE";

/// Shared memory needs the server itself at the other end of a Unix socket.
enum class Carrier { kStream, kSharedMemory };

/// A socket that the client inherits under the same number. The inode keeps the client's own
/// children from taking another file for it.
inline std::string inherited_address(int socket) {
  struct stat status{};
  fstat(socket, &status);
  return "fd:" + std::to_string(socket) + ":" + std::to_string(status.st_ino);
}

inline std::string socket_address(const std::string& path, Carrier carrier) {
  return (carrier == Carrier::kStream ? "unix:" : "shm+unix:") + path;
}

/// TLS 1.3. `ticket` is the "PORT:KEY" that the server printed, and is a secret.
inline std::string tcp_address(const std::string& host, const std::string& ticket) {
  return "tcp:" + host + ":" + ticket;
}

}  // namespace gantry::cuda
