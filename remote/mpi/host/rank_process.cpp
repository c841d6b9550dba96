#include "remote/mpi/host/rank_process.h"

#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <sys/epoll.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <csignal>
#include <cstring>
#include <fstream>

#include "core/base/error.h"
#include "core/run/socket.h"
#include "remote/stream/ends.h"

namespace gantry::mpi {
namespace {
namespace fs = std::filesystem;
using namespace std::chrono_literals;

/// The socket, two pipes and the lifeline.
constexpr int kDescriptorsPerRank = 4;
/// From Linux 5.3 on. The C library that Gantry is built for has no name for it.
constexpr long kPidfdOpen = 434;
/// All that a pipe holds.
using Scratch = std::array<char, 1 << 16>;

[[noreturn]] void lack_descriptors() {
  throw Error(
      "Its process cannot be connected: {}. Each rank that has started and not ended holds {} "
      "descriptors; raise `ulimit -n`, or use fewer ranks or more nodes.",
      last_system_error(), kDescriptorsPerRank);
}

void poll_until(std::span<pollfd> watched, Instant until) {
  const std::chrono::nanoseconds left =
      std::max(until - std::chrono::steady_clock::now(), Instant::duration::zero());
  const timespec timeout{left / 1s, (left % 1s).count()};
  ppoll(watched.data(), watched.size(), &timeout, nullptr);
}

/// Empty for a process that has gone.
std::vector<int> threads_of(int process) {
  std::vector<int> threads;
  std::error_code error;
  for (fs::directory_iterator next(fmt::format("/proc/{}/task", process), error), end;
       !error && next != end; next.increment(error)) {
    threads.push_back(std::stoi(next->path().filename()));
  }
  return threads;
}

/// Whether `holds` for each thread of a process and of its descendants.
template <class Holds>
bool all_threads(int process, const Holds& holds) {
  return std::ranges::all_of(threads_of(process), [&](int thread) {
    if (!holds(thread)) return false;
    std::ifstream children(fmt::format("/proc/{0}/task/{0}/children", thread));
    for (int child = 0; children >> child;) {
      if (!all_threads(child, holds)) return false;
    }
    return true;
  });
}

}  // namespace

RankProcess::RankProcess(Launch launch) {
  Descriptor far_socket;
  std::tie(socket_, far_socket) = socket_pair();
  std::array<remote::Pipe, 2> pipes;
  if (!socket_ || !pipes[0].reading || !pipes[1].reading) lack_descriptors();
  for (const int stream : {0, 1}) {
    output_[stream] = std::move(pipes[stream].reading);
    fcntl(output_[stream].get(), F_SETFL, O_NONBLOCK);
  }
  launch.inherited = far_socket.get();
  launch.environment[kSocketVariable] = std::to_string(far_socket.get());
  launch.output = pipes[0].writing.get();
  launch.errors = pipes[1].writing.get();
  follow(process_.emplace(launch).group());
}

void RankProcess::follow(int process) {
  clockid_t clock{};
  if (process == id_ || clock_getcpuclockid(process, &clock) != 0) return;
  id_ = process;
  cpu_clock_ = clock;
  const std::scoped_lock lock(mutex_);
  cpu_ = -1;
}

RankProcess::Heard RankProcess::listen(Instant until) {
  std::array watched{pollfd{socket_ ? socket_.get() : ending_.get(), POLLIN, 0},
                     pollfd{output_[0].get(), POLLIN, 0}, pollfd{output_[1].get(), POLLIN, 0}};
  poll_until(watched, until);
  const bool has_output = watched[1].revents != 0 || watched[2].revents != 0;
  Heard heard;
  if (socket_ && watched[0].revents != 0) {
    read_frames(heard);
  } else if (!has_output && has_ended()) {
    // A child that it forked may still hold the socket.
    pollfd last{socket_.get(), POLLIN, 0};
    heard.exit = process_->wait();
    while (socket_ && poll(&last, 1, 0) > 0) read_frames(heard);
  }
  // A line that was printed before a send must come before all that the send causes. And a rank
  // that does not wait for an answer may have printed, and then asked, since the poll above.
  const bool is_causing = std::ranges::any_of(heard.said, [](const Said& said) {
    using enum Frame::Kind;
    return said.frame.kind == send || said.frame.kind == abort || said.frame.kind == init;
  });
  if (has_output || heard.exit || (is_causing && poll(&watched[1], 2, 0) > 0)) read_output(heard);
  return heard;
}

void RankProcess::read_frames(Heard& heard) {
  Scratch scratch;
  std::span<char> room = scratch;
  const bool is_direct = coming_ && coming_->body->size() - filled_ > scratch.size();
  if (is_direct) room = std::span(*coming_->body).subspan(filled_);
  const ssize_t count = recv(socket_.get(), room.data(), room.size(), MSG_DONTWAIT);
  if (count < 0 && (errno == EAGAIN || errno == EINTR)) return;
  if (count <= 0) {
    socket_ = {};
    ending_ = Descriptor(static_cast<int>(syscall(kPidfdOpen, process_->group(), 0)));
    watched_as_listening_.reset();
    return;
  }
  if (is_direct) filled_ += count;
  parse({scratch.data(), is_direct ? 0 : static_cast<std::size_t>(count)}, heard);
}

std::size_t RankProcess::head_bytes() const {
  Frame::Kind kind{};
  if (head_.size() >= sizeof(Frame)) std::memcpy(&kind, head_.data(), sizeof kind);
  return sizeof(Frame) + (kind == Frame::Kind::send ? sizeof(Envelope) : 0);
}

void RankProcess::parse(std::string_view bytes, Heard& heard) {
  while (true) {
    while (!coming_ && head_.size() < head_bytes()) {
      if (bytes.empty()) return;
      const std::string_view part = bytes.substr(0, head_bytes() - head_.size());
      head_ += part;
      bytes.remove_prefix(part.size());
    }
    if (!coming_) {
      Said& said = coming_.emplace();
      std::memcpy(&said.frame, head_.data(), sizeof(Frame));
      const std::size_t extra =
          head_.copy(reinterpret_cast<char*>(&said.envelope), sizeof(Envelope), sizeof(Frame));
      if (said.frame.kind > Frame::Kind::abort || said.frame.call.back() != '\0' ||
          (extra > 0 && said.frame.bytes != extra + said.envelope.bytes)) {
        throw Error("It wrote to a descriptor that belongs to the MPI library.");
      }
      said.body = std::make_shared<std::string>(said.frame.bytes - extra, '\0');
      head_.clear();
      filled_ = 0;
    }
    std::string& body = *coming_->body;
    const std::size_t count = bytes.copy(body.data() + filled_, body.size() - filled_);
    bytes.remove_prefix(count);
    filled_ += count;
    if (filled_ < body.size()) return;
    heard.said.push_back(*std::exchange(coming_, std::nullopt));
    has_threads_ = heard.said.back().frame.has_threads != 0;
  }
}

void RankProcess::read_output(Heard& heard) {
  Scratch scratch;
  for (const int stream : {0, 1}) {
    if (!output_[stream]) continue;
    const ssize_t count = read(output_[stream].get(), scratch.data(), scratch.size());
    if (count > 0) heard.output[stream].assign(scratch.data(), count);
    if (count == 0) output_[stream] = {};
  }
}

void RankProcess::answer(std::span<const std::string_view> parts) {
  std::vector<iovec> left;
  left.reserve(parts.size());
  for (const std::string_view part : parts) {
    if (!part.empty()) left.push_back({const_cast<char*>(part.data()), part.size()});
  }
  for (std::size_t first = 0; first < left.size();) {
    msghdr message{};
    message.msg_iov = &left[first];
    message.msg_iovlen = std::min<std::size_t>(left.size() - first, IOV_MAX);
    ssize_t count = sendmsg(socket_.get(), &message, MSG_NOSIGNAL | MSG_DONTWAIT);
    if (count < 0) {
      if (errno != EAGAIN && errno != EINTR) return;
      constexpr int kPatienceMs = 100;
      pollfd room{socket_.get(), POLLOUT, 0};
      resume();
      if (poll(&room, 1, kPatienceMs) == 0 && has_ended()) return;
    }
    while (count > 0) {
      const std::size_t done = std::min<std::size_t>(count, left[first].iov_len);
      left[first] = {static_cast<char*>(left[first].iov_base) + done, left[first].iov_len - done};
      count -= done;
      if (left[first].iov_len == 0) ++first;
    }
  }
}

void RankProcess::watch(int epoll, std::uint64_t key, bool is_listening) {
  if (!is_listening && watched_as_listening_ == false) return;
  const auto arm = [&](const Descriptor& descriptor, std::uint32_t events) {
    epoll_event event{events | EPOLLONESHOT, {.u64 = key}};
    if (descriptor && epoll_ctl(epoll, EPOLL_CTL_MOD, descriptor.get(), &event) != 0) {
      epoll_ctl(epoll, EPOLL_CTL_ADD, descriptor.get(), &event);
    }
  };
  arm(socket_, is_listening ? EPOLLIN | EPOLLRDHUP : EPOLLRDHUP);
  arm(ending_, EPOLLIN);
  if (is_listening) std::ranges::for_each(output_, [&](const auto& pipe) { arm(pipe, EPOLLIN); });
  watched_as_listening_ = is_listening;
}

bool RankProcess::is_asleep() const {
  return all_threads(process_->group(), [](int thread) {
    std::string line;
    std::getline(std::ifstream(fmt::format("/proc/{0}/task/{0}/stat", thread)), line);
    // The state follows the name, which may hold anything.
    const std::size_t name_end = line.rfind(')');
    return name_end == std::string::npos || line.compare(name_end, 3, ") R") != 0;
  });
}

Duration RankProcess::cpu_time() const {
  timespec time{};
  clock_gettime(cpu_clock_, &time);
  return std::chrono::seconds(time.tv_sec) + Duration(time.tv_nsec / 1000);
}

void RankProcess::pin(int cpu) {
  if (const std::scoped_lock lock(mutex_); std::exchange(cpu_, cpu) == cpu) return;
  pin_thread(id_, cpu);
  if (!has_threads_) return;
  for (const int thread : threads_of(id_)) pin_thread(thread, cpu);
}

void RankProcess::pause() {
  const std::scoped_lock lock(mutex_);
  is_paused_ = true;
  process_->signal(SIGSTOP);
}

void RankProcess::resume() {
  const std::scoped_lock lock(mutex_);
  if (std::exchange(is_paused_, false)) process_->signal(SIGCONT);
}

void RankProcess::kill() { process_->signal(SIGKILL); }

void pin_thread(int thread, int cpu) {
  cpu_set_t set;
  CPU_ZERO(&set);
  CPU_SET(cpu, &set);
  sched_setaffinity(thread, sizeof set, &set);
}

std::vector<int> allowed_cpus() {
  std::vector<int> cpus;
  cpu_set_t set;
  if (sched_getaffinity(0, sizeof set, &set) != 0) return cpus;
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (CPU_ISSET(cpu, &set)) cpus.push_back(cpu);
  }
  return cpus;
}

void prepare_descriptors(int ranks) {
  constexpr rlim_t kForOthers = 256, kUsual = 4096;
  const rlim_t needed = kForOthers + rlim_t{kDescriptorsPerRank} * ranks;
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = std::max(limit.rlim_cur, std::min(limit.rlim_max, needed));
  setrlimit(RLIMIT_NOFILE, &limit);
  // Once there are threads, each doubling of the kernel's table stops them for milliseconds.
  const Descriptor high(fcntl(open_file("/dev/null", O_RDONLY).get(), F_DUPFD_CLOEXEC,
                              std::min({needed, kUsual, limit.rlim_cur}) - 1));
}

}  // namespace gantry::mpi
