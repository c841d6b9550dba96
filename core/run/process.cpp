#include "core/run/process.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <sstream>

#include "core/base/error.h"

namespace gantry {
namespace fs = std::filesystem;

fs::path find_program(const std::string& name, const Environment& environment) {
  if (name.find('/') != std::string::npos) return name;
  std::istringstream folders(environment.contains("PATH") ? environment.at("PATH") : "/bin");
  for (std::string folder; std::getline(folders, folder, ':');) {
    const fs::path path = fs::path(folder) / name;
    if (access(path.c_str(), X_OK) == 0 && !fs::is_directory(path)) return fs::absolute(path);
  }
  throw Error("The program `{}` is not on the PATH.", name);
}

namespace {

std::vector<char*> pointers_to(std::vector<std::string>& strings) {
  std::vector<char*> pointers(strings.size() + 1);
  std::ranges::transform(strings, pointers.begin(), [](std::string& s) { return s.data(); });
  return pointers;
}

struct Child {
  const char *program, *folder;
  char **arguments, **environment;
  int input, output, errors, inherited, lifeline;
  bool makes_private_files, is_in_foreground;
  volatile int error = 0;
};

/// Runs in the parent's memory, so it makes system calls and nothing else.
[[noreturn]] void become(Child& child) {
  // Above the descriptors that shell scripts redirect.
  const int lifeline = fcntl(child.lifeline, F_DUPFD, 100);
  if (!child.is_in_foreground) setpgid(0, 0);
  fcntl(lifeline, F_SETOWN, child.is_in_foreground ? getpid() : -getpgrp());
  fcntl(lifeline, F_SETSIG, SIGKILL);
  fcntl(lifeline, F_SETFL, O_ASYNC);
  if (child.inherited >= 0) fcntl(child.inherited, F_SETFD, 0);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  if (!child.is_in_foreground) std::signal(SIGPIPE, SIG_DFL);
  if (child.makes_private_files) umask(S_IRWXG | S_IRWXO);
  if (dup2(child.input, STDIN_FILENO) >= 0 && dup2(child.output, STDOUT_FILENO) >= 0 &&
      dup2(child.errors, STDERR_FILENO) >= 0 && chdir(child.folder) == 0) {
    execve(child.program, child.arguments, child.environment);
  }
  child.error = errno;
  _exit(1);
}

/// posix_spawn can neither arm the lifeline nor, in old C libraries, change folder, and fork
/// copies the page tables of whatever hosts the engine.
[[gnu::noinline]] int spawn(Child& child) {
  const int id = vfork();  // NOLINT(bugprone-unsafe-functions)
  if (id == 0) become(child);
  return id;
}

Duration cpu_time_of(const rusage& usage) {
  return std::chrono::seconds(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
         Duration(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec);
}

rusage usage_of(int who) {
  rusage usage{};
  getrusage(static_cast<__rusage_who_t>(who), &usage);
  return usage;
}

}  // namespace

Environment current_environment() {
  Environment environment;
  for (char** entry = environ; *entry; ++entry) {
    if (const char* sign = std::strchr(*entry, '=')) {
      environment[std::string(*entry, sign - *entry)] = sign + 1;
    }
  }
  return environment;
}

std::string Exit::describe() const {
  if (signal == 0) return fmt::format("exited with code {}", code);
  if (signal == SIGKILL) return "was killed, by a person or for lack of memory";
  return fmt::format("was ended by signal {} ({})", signal, strsignal(signal));
}

Process::Process(const Launch& launch) {
  const fs::path program = find_program(launch.arguments.at(0), launch.environment);
  std::vector<std::string> arguments = launch.arguments;
  std::vector<std::string> variables;
  variables.reserve(launch.environment.size());
  for (const auto& [name, value] : launch.environment) variables.push_back(name + '=' + value);
  std::vector<char*> argument_pointers = pointers_to(arguments);
  std::vector<char*> variable_pointers = pointers_to(variables);

  const Descriptor nothing = open_file("/dev/null", O_RDONLY);
  const Descriptor log = open_file(launch.log, O_WRONLY | O_CREAT | O_APPEND, 0600);
  std::array<int, 2> ends{-1, -1};
  const bool has_pipe = pipe2(ends.data(), O_CLOEXEC) == 0;
  const Descriptor child_end(ends[0]);
  lifeline_ = Descriptor(ends[1]);

  Child child{program.c_str(),
              launch.folder.c_str(),
              argument_pointers.data(),
              variable_pointers.data(),
              launch.input >= 0 ? launch.input : nothing.get(),
              launch.output >= 0 ? launch.output : log.get(),
              launch.errors >= 0 ? launch.errors : log.get(),
              launch.inherited,
              child_end.get(),
              launch.makes_private_files,
              launch.is_in_foreground};
  id_ = has_pipe ? spawn(child) : -1;
  addressee_ = launch.is_in_foreground ? id_ : -id_;
  if (id_ > 0 && child.error == 0) return;
  if (id_ > 0) {
    waitpid(id_, nullptr, 0);
    errno = child.error;
  }
  throw Error("The program `{}` cannot be started: {}.", launch.arguments[0], last_system_error());
}

Process::~Process() {
  signal(SIGKILL);
  wait();
}

bool Process::has_ended() const {
  const std::scoped_lock lock(mutex_);
  siginfo_t info{};
  return exit_ || waitid(P_PID, id_, &info, WEXITED | WNOWAIT | WNOHANG) != 0 || info.si_pid != 0;
}

void Process::signal(int number) {
  const std::scoped_lock lock(mutex_);
  if (!exit_) kill(addressee_, number);
}

Exit Process::wait() {
  if (!has_ended()) {
    // Left unreaped, so that the id cannot pass to another process before the group is killed.
    siginfo_t info{};
    TEMP_FAILURE_RETRY(waitid(P_PID, id_, &info, WEXITED | WNOWAIT));
  }
  const std::scoped_lock lock(mutex_);
  if (exit_) return *exit_;
  kill(addressee_, SIGKILL);
  int status = 0;
  rusage usage{};
  TEMP_FAILURE_RETRY(wait4(id_, &status, 0, &usage));
  // A child starts with its parent's peak, so only a higher one is its own.
  const bool is_own_peak = usage.ru_maxrss > usage_of(RUSAGE_SELF).ru_maxrss;
  exit_ = Exit{WIFEXITED(status) ? WEXITSTATUS(status) : 0,
               WIFSIGNALED(status) ? WTERMSIG(status) : 0,
               {cpu_time_of(usage), {is_own_peak ? usage.ru_maxrss * 1024 : 0}}};
  return *exit_;
}

Duration own_cpu_time() {
  return cpu_time_of(usage_of(RUSAGE_SELF)) + cpu_time_of(usage_of(RUSAGE_CHILDREN));
}

void allow_many_processes() {
  // Not the hard limit: some programs close every possible descriptor when they start.
  constexpr rlim_t kEnough = 16384;
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = std::max(limit.rlim_cur, std::min(limit.rlim_max, kEnough));
  setrlimit(RLIMIT_NOFILE, &limit);
}

}  // namespace gantry
