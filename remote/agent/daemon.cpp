#include "remote/agent/daemon.h"

#include <absl/cleanup/cleanup.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <thread>

#include "core/base/version.h"
#include "core/run/lock.h"
#include "core/run/machine.h"
#include "core/run/socket.h"
#include "remote/agent/disk.h"
#include "remote/agent/requests.h"
#include "remote/build.h"

namespace gantry::remote {
namespace {
namespace fs = std::filesystem;
using namespace std::chrono_literals;

constexpr std::string_view kSocket = "socket", kLock = "lock", kData = "sessions";
constexpr std::string_view kProgramsMark = "programs ";
constexpr auto kTick = 200ms;
constexpr auto kMarkingPeriod = 10min;
/// Even with a task that never ends.
constexpr auto kLongestAbsence = 7 * 24h;

struct ServedSession {
  ServedSession(const wire::Hello& hello, const fs::path& own_folder, fs::path own_programs,
                Runner& runner)
      : id(hello.session()),
        desktop(hello.desktop()),
        folder(own_folder),
        programs(std::move(own_programs)),
        files(folder / "files"),
        tenant(runner.add(folder, programs, files)) {}

  const std::string id, desktop;
  const fs::path folder, programs;
  FileStore files;
  Runner::Tenant& tenant;
  /// Held while a connection is answered, so that a new one waits for the old one's last request.
  std::mutex answering;

  // These are under the daemon's lock.
  std::shared_ptr<Link> link;
  Moment left = now();
};

class Daemon {
 public:
  Daemon(const DaemonOptions& options, fs::path folder, UsableGpus gpus, GpuMonitor& monitor,
         std::optional<Moment> closes, const std::atomic<bool>& stop)
      : options_(options),
        folder_(std::move(folder)),
        closes_(closes),
        gpu_problems_(std::move(gpus.problems)),
        spare_gpus_(gpus.spare.size()),
        runner_(machine_with(gpus), monitor, stop) {}

  /// Hangs up, and ends every session.
  void close() {
    std::unique_lock lock(mutex_);
    is_closed_ = true;
    for (const auto& link : links_) link->shut_down();
    lock.unlock();
    end_sessions([](const ServedSession&) { return true; });
  }

  /// Answers one connection until it ends.
  void converse(Descriptor socket);
  /// False when the daemon is no longer needed.
  bool tick();

 private:
  Node machine_with(const UsableGpus& gpus) const {
    Node node = measure_machine();
    node.gpus = gpus.gpus;
    node.gpus.insert(node.gpus.end(), gpus.spare.begin(), gpus.spare.end());
    return limited(std::move(node), options_.limits);
  }
  void answer(const std::shared_ptr<Link>& link, const fs::path& programs);
  void hold(const wire::Hold& hold, const std::shared_ptr<Link>& link, const fs::path& programs);
  std::shared_ptr<ServedSession> open(const wire::Hello& hello, const std::shared_ptr<Link>& link,
                                      const fs::path& programs, wire::Welcome& welcome);
  void end_sessions(const std::function<bool(const ServedSession&)>& is_over);

  const DaemonOptions& options_;
  const fs::path folder_;
  const std::optional<Moment> closes_;
  const std::vector<std::string> gpu_problems_;
  const std::size_t spare_gpus_;
  Runner runner_;

  std::mutex mutex_;
  std::list<std::shared_ptr<ServedSession>> sessions_;
  std::set<std::shared_ptr<Link>> links_;
  int sessions_made_ = 0;
  Moment needed_ = now(), marked_ = now();
  bool retires_ = false, is_closed_ = false;
};

void Daemon::converse(Descriptor socket) {
  constexpr auto kPatience = 10s;
  auto stream = std::make_unique<Stream>(std::move(socket));
  const auto programs = stream->find_line(kProgramsMark, kPatience);
  if (!programs) return;
  stream->write(fmt::format("\n{}{} {}\n", kGreeting, kProtocol, version()));
  const auto link = std::make_shared<Link>(std::move(stream));
  std::unique_lock lock(mutex_);
  if (is_closed_) return;
  links_.insert(link);
  lock.unlock();
  try {
    answer(link, *programs);
  } catch (const std::exception&) {
    link->shut_down();
  }
  lock.lock();
  links_.erase(link);
  for (const auto& session : sessions_) {
    if (session->link != link) continue;
    session->link = nullptr;
    session->left = now();
  }
}

void Daemon::answer(const std::shared_ptr<Link>& link, const fs::path& programs) {
  const auto frame = link->receive(is_patient);
  if (!frame) return;
  const auto request = parse<wire::Request>(*frame);
  if (request.has_hold()) return hold(request.hold(), link, programs);
  read_hash(request.hello().session());
  wire::Reply reply;
  std::shared_ptr<ServedSession> session;
  try {
    session = open(request.hello(), link, programs, *reply.mutable_welcome());
  } catch (const std::exception& error) {
    reply.set_fault(fault_of(cause_of(error)));
  }
  if (session) {
    std::unique_lock answering(session->answering);
    if (const std::scoped_lock lock(mutex_); session->link != link) return;
    write_pong(runner_, closes_, *reply.mutable_welcome()->mutable_pong());
    link->send({reply.SerializeAsString()});
    const auto leave = answer_requests({link, session->files, runner_, session->tenant, closes_});
    if (!leave) return;
    answering.unlock();
    {
      const std::scoped_lock lock(mutex_);
      session->link = nullptr;
      retires_ = leave->leave().retires();
    }
    end_sessions([&](const ServedSession& other) { return &other == session.get(); });
    reply.Clear();
    reply.set_id(leave->id());
  }
  // The desktop hangs up when it has this.
  link->send({reply.SerializeAsString()});
  while (link->receive(is_patient)) continue;
}

void Daemon::hold(const wire::Hold& hold, const std::shared_ptr<Link>& link,
                  const fs::path& programs) {
  wire::Hello visit;
  visit.set_session(fmt::format("guest {} {}", hold.process(), microseconds_of(now())));
  wire::Welcome welcome;
  wire::Reply reply;
  std::shared_ptr<ServedSession> session;
  try {
    session = open(visit, link, programs, welcome);
    if (!session) return;
    const std::scoped_lock answering(session->answering);
    if (const std::scoped_lock lock(mutex_); session->link != link) return;
    reply.set_folder((session->folder / "guest").native());
    make_private_folders(reply.folder());
    const auto left = std::make_shared<int>(hold.claims_size());
    const auto admit = [link, left, message = reply.SerializeAsString()](const TaskNews&) {
      if (--*left == 0) link->send({message});
    };
    for (int attempt = 0; const wire::Task& claim : hold.claims()) {
      RemoteTask task{++attempt};
      read_needs(claim, task.action);
      runner_.run(session->tenant, std::move(task), admit, std::max(1, hold.process()));
    }
  } catch (const std::exception& error) {
    reply.clear_kind();
    reply.set_fault(fault_of(cause_of(error)));
    link->send({reply.SerializeAsString()});
  }
  while (link->receive([](Duration) { return true; })) continue;
  end_sessions([&](const ServedSession& other) { return &other == session.get(); });
}

std::shared_ptr<ServedSession> Daemon::open(const wire::Hello& hello,
                                            const std::shared_ptr<Link>& link,
                                            const fs::path& programs, wire::Welcome& welcome) {
  const auto is_rival = [&](const ServedSession& other) {
    return !other.desktop.empty() && other.desktop == hello.desktop() &&
           other.id != hello.session();
  };
  mark_build_used(programs);
  write(runner_.node(), welcome);
  welcome.set_spare_gpus(spare_gpus_);
  for (const std::string& problem : gpu_problems_) welcome.add_gpu_problems(problem);

  std::unique_lock lock(mutex_);
  auto found = std::ranges::find(sessions_, hello.session(), &ServedSession::id);
  if (is_closed_ || (found == sessions_.end() && hello.resumes())) {
    const bool has_rival = std::ranges::any_of(sessions_, [&](auto& s) { return is_rival(*s); });
    welcome.set_session(has_rival ? wire::Welcome::SUPERSEDED : wire::Welcome::FORGOTTEN);
    return nullptr;
  }
  if (found == sessions_.end()) {
    const fs::path folder = folder_ / kData / std::to_string(++sessions_made_);
    found =
        sessions_.insert(found, std::make_shared<ServedSession>(hello, folder, programs, runner_));
    retires_ = false;
  }
  if (const auto old = std::exchange((*found)->link, link)) old->shut_down();
  welcome.set_files_folder((*found)->files.folder().native());
  auto session = *found;
  lock.unlock();
  // Only now, so that a rival that comes back at once learns who has its place.
  if (!hello.resumes()) end_sessions(is_rival);
  return session;
}

void Daemon::end_sessions(const std::function<bool(const ServedSession&)>& is_over) {
  std::vector<std::shared_ptr<ServedSession>> over;
  {
    const std::scoped_lock lock(mutex_);
    std::erase_if(sessions_, [&](const std::shared_ptr<ServedSession>& session) {
      if (!is_over(*session)) return false;
      if (session->link) std::exchange(session->link, nullptr)->shut_down();
      over.push_back(session);
      return true;
    });
  }
  for (const auto& session : over) {
    const std::scoped_lock answering(session->answering);
    runner_.remove(session->tenant);
    remove_tree(session->folder);
  }
}

bool Daemon::tick() {
  runner_.tick();
  end_sessions([&](const ServedSession& session) {
    if (session.link) return false;
    const Duration absence = since(session.left);
    // A visit has nothing to come back to.
    return session.desktop.empty() || absence > kLongestAbsence ||
           std::min(absence, runner_.idle_time(session.tenant)) > options_.session_life;
  });
  const std::scoped_lock lock(mutex_);
  if (since(marked_) > kMarkingPeriod) {
    for (const auto& session : sessions_) mark_build_used(session->programs);
    marked_ = now();
  }
  if (sessions_.empty() && links_.empty()) return !retires_ && since(needed_) < options_.idle;
  needed_ = now();
  return true;
}

/// Empty when another daemon has the folder, or had it until just now.
std::optional<Descriptor> take_folder(const fs::path& folder) {
  make_private_folders(folder);
  struct stat own{}, named{};
  if (lstat(folder.c_str(), &own) != 0 || own.st_uid != geteuid() ||
      chmod(folder.c_str(), S_IRWXU) != 0) {
    throw Error("`{}` is not this account's own folder.", folder.string());
  }
  auto lock = try_lock_file(folder / kLock, S_IRUSR | S_IWUSR);
  const bool is_current = lock && fstat(lock->get(), &own) == 0 &&
                          stat((folder / kLock).c_str(), &named) == 0 && own.st_ino == named.st_ino;
  return is_current ? std::move(lock) : std::nullopt;
}

void run_daemon(const DaemonOptions& options, const fs::path& folder, GpuMonitor& monitor,
                const std::atomic<bool>& stop) {
  std::optional<Moment> closes;
  if (options.time_limit) closes = now() + *options.time_limit;
  make_private_folders(folder / kData);
  const Descriptor listener = listen_at(folder / kSocket);
  if (!listener) {
    throw Error("`{}` cannot hold a socket: {}.", folder.string(), last_system_error());
  }
  Daemon daemon(options, folder, options.prepare ? options.prepare(folder / kData) : UsableGpus{},
                monitor, closes, stop);
  std::jthread doorman([&] {
    Threads conversations;
    while (Descriptor accepted = accept_from(listener)) {
      conversations.start(
          [&, socket = std::move(accepted)]() mutable { daemon.converse(std::move(socket)); });
    }
  });
  const absl::Cleanup closing = [&] {
    shutdown(listener.get(), SHUT_RDWR);
    daemon.close();
  };
  std::error_code ignored;
  while (!stop && daemon.tick() &&
         fs::status(folder / kSocket, ignored).type() != fs::file_type::not_found) {
    std::this_thread::sleep_for(kTick);
  }
}

}  // namespace

bool serve(const DaemonOptions& options, GpuMonitor& monitor, const std::atomic<bool>& stop) {
  const fs::path folder = resolved_folder(options.folder);
  std::optional<Descriptor> lock = take_folder(folder);
  if (!lock) return false;
  const absl::Cleanup clean_up = [&] {
    for (const std::string_view name : {kSocket, kData, kLock}) remove_tree(folder / name);
    // NFS keeps a removed file in its folder while it is open.
    lock.reset();
    rmdir(folder.c_str());
  };
  // What a daemon left when it was killed.
  remove_tree(folder / kData);
  run_daemon(options, folder, monitor, stop);
  return true;
}

Descriptor connect_to_daemon(const fs::path& folder, const fs::path& programs) {
  struct stat about{};
  if (stat(folder.c_str(), &about) != 0 || about.st_uid != geteuid()) return {};
  Descriptor socket = connect_to(folder / kSocket);
  const std::string line = fmt::format("{}{}\n", kProgramsMark, programs.string());
  if (send(socket.get(), line.data(), line.size(), MSG_NOSIGNAL) != std::ssize(line)) return {};
  return socket;
}

}  // namespace gantry::remote
