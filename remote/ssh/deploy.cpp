#include "remote/ssh/deploy.h"

#include "core/base/temporary_folder.h"
#include "remote/build.h"

namespace gantry::remote {
namespace {
namespace fs = std::filesystem;
using namespace std::chrono_literals;

constexpr auto kDeployPatience = 2min;
constexpr std::string_view kFound = "gantry-found ";
constexpr int kSshFailed = 255;

struct Build {
  BuildFiles files = own_build();
  std::string name = name_of_build(files);
};

const Build& build() {
  static const Build own;
  return own;
}

/// A login need not start in the home folder.
std::string folder_of(const Host& host) {
  const fs::path& folder = host.address.folder;
  return (folder.is_absolute() ? "" : R"("$HOME"/)") + shell_word(folder.native());
}

/// Prints the folder's absolute path after `kFound`, or nothing after it, and runs `then` with
/// the agent as $agent. In a folder such as /tmp, another account may have put a program.
std::string with_agent(const Host& host, const std::string& builds, std::string_view then) {
  return fmt::format(R"(if cd {0} 2>/dev/null; then
  for build in {1}; do
    agent=$PWD/$build/bin/gantry-agent
    if [ -O "$build" ] && [ -x "$agent" ]; then printf '%s\n' "{2}$PWD"; {3}; fi
  done
fi
echo '{2}')",
                     folder_of(host), builds, kFound, then);
}

/// Empty when the build is not there.
std::string found_by(Stream& stream, const Host& host, const std::stop_token& stop) {
  const std::stop_callback on_stop(stop, [&] { stream.shut_down(); });
  if (const auto line = stream.find_line(kFound, kDeployPatience)) return *line;
  throw Error("Node `{}`: looking for the agent failed ({}). Check the machine and its disks.",
              host.node, stream.finish().last_words());
}

std::unique_ptr<Stream> attach(const Host& host, const std::string& builds, std::string_view verb,
                               const std::stop_token& stop) {
  auto stream = host.open(with_agent(host, builds, fmt::format(R"(exec "$agent" {})", verb)), stop);
  return found_by(*stream, host, stop).empty() ? nullptr : std::move(stream);
}

fs::path pack(const TemporaryFolder& scratch) {
  for (const auto& [name, path] : build().files) {
    fs::create_directories((scratch / name).parent_path());
    fs::create_symlink(path, scratch / name);
  }
  const Answer answer = Host{std::string(kLocalNode), {}}.run(
      fmt::format("cd {} && tar -chf build.tar bin lib share", shell_word(scratch.path().native())),
      kDeployPatience, {});
  if (answer.ending.code != 0) {
    throw Refusal("The agent cannot be packed ({}). Check `tar`, and the room in `{}`.",
                  answer.ending.last_words(), scratch.path().parent_path().string());
  }
  return scratch / "build.tar";
}

void copy_build(const Host& host, const std::stop_token& stop) {
  const TemporaryFolder scratch;
  // tar's first complaint has the cause, and its last only says that there was one.
  const std::string script = fmt::format(R"(umask 077
mkdir -p {0} && cd {0} && new={1}.$$ && rm -rf "$new" && mkdir "$new" || exit
trap 'rm -rf "$new"' EXIT
trap exit HUP PIPE TERM
said=$(cd "$new" && tar -xmof - 2>&1) || {{ echo "${{said%%
*}}" >&2; exit 1; }}
"./$new/bin/gantry-agent" install {1} || {{ echo "$(uname -sm) cannot run it"; exit 1; }})",
                                         folder_of(host), build().name);
  const Answer answer = host.run(script, kDeployPatience, stop, pack(scratch));
  if (answer.ending.code == 0) return;
  const std::string start =
      fmt::format("Node `{}`: copying the agent to `{}` failed ({}).", host.node,
                  host.address.folder.string(), answer.ending.last_words());
  if (answer.ending.code == kSshFailed) throw Error("{} Check the network.", start);
  throw Refusal("{} {}, or name another folder with `?folder=PATH` in the address.", start,
                answer.output.empty()
                    ? "Make room there and check that you may write to it"
                    : "It needs Linux on x86-64, and a disk that lets programs run. Check both");
}

[[noreturn]] void fail_to_find(const Host& host) {
  throw Refusal(
      "Node `{}`: the agent in `{}` is not owned by your account, so it is not run. Name another "
      "folder with `?folder=PATH` in the address.",
      host.node, host.address.folder.string());
}

}  // namespace

Deployment deploy(const Host& host, const std::stop_token& stop) {
  const auto find = [&] {
    return found_by(*host.open(with_agent(host, build().name, "exit"), stop), host, stop);
  };
  fs::path folder = find();
  if (folder.empty()) {
    copy_build(host, stop);
    folder = find();
  }
  if (folder.empty()) fail_to_find(host);
  return {folder, folder / build().name / "bin/gantry-agent"};
}

std::unique_ptr<Stream> attach_to(const Host& host, const std::stop_token& stop,
                                  std::string_view verb) {
  if (auto stream = attach(host, build().name, verb, stop)) return stream;
  copy_build(host, stop);
  if (auto stream = attach(host, build().name, verb, stop)) return stream;
  fail_to_find(host);
}

std::unique_ptr<Stream> attach_if_deployed(const Host& host, const std::stop_token& stop) {
  return attach(host, fmt::format("{} {}*", build().name, kBuildPrefix), "attach", stop);
}

bool undeploy(const Host& host, const std::stop_token& stop) {
  const std::string script = fmt::format(R"(cd {0} 2>/dev/null || exit 0
for try in $(seq 50); do
  set -- {1}*
  if [ ! -e "$1" ]; then
    rm -rf {2}* || exit
    cd / && rmdir {0} 2>/dev/null
    exit 0
  fi
  sleep 0.1
done
exit 1)",
                                         folder_of(host), kMachinePrefix, kBuildPrefix);
  return host.run(script, kDeployPatience, stop).ending.code == 0;
}

}  // namespace gantry::remote
