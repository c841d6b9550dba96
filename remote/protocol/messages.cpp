#include "remote/protocol/messages.h"

#include "remote/address.h"

#include <algorithm>
#include <climits>
#include <set>

#include "core/base/text.h"

namespace gantry::remote {
namespace {
namespace fs = std::filesystem;
using Parcels = google::protobuf::RepeatedPtrField<wire::Parcel>;

/// A pebibyte, or 35 years.
constexpr std::int64_t kLargestAmount = std::int64_t{1} << 50;
constexpr std::size_t kHashDigits = 32, kLongestWords = 1000, kLongestLog = 1 << 20;
constexpr int kMostGpus = 256;

std::string read_text(const std::string& text) {
  if (text.find('\0') != std::string::npos) throw Nonsense("text");
  return text;
}

void write(const std::vector<Parcel>& parcels, Parcels& messages) {
  for (const Parcel& parcel : parcels) {
    wire::Parcel& message = *messages.Add();
    message.set_name(parcel.name.native());
    message.set_hash(parcel.hash);
    message.set_size(parcel.size.count);
    message.set_is_executable(parcel.is_executable);
  }
}

std::vector<Parcel> read(const Parcels& messages) {
  std::vector<Parcel> parcels;
  for (const wire::Parcel& message : messages) {
    parcels.push_back({read_name(message.name()),
                       message.hash().empty() ? "" : read_hash(message.hash()),
                       {read_amount(message.size())},
                       message.is_executable()});
  }
  return parcels;
}

int read_cores(int cores) {
  if (cores < 1 || cores > kMostCores) throw Nonsense("number of cores");
  return cores;
}

}  // namespace

std::int64_t microseconds_of(Moment moment) {
  return std::chrono::duration_cast<Duration>(moment.time_since_epoch()).count();
}

std::int64_t read_amount(std::int64_t amount) {
  if (amount < 0 || amount > kLargestAmount) throw Nonsense("number");
  return amount;
}

std::string read_hash(const std::string& hash) {
  if (hash.size() != kHashDigits ||
      hash.find_first_not_of("0123456789abcdef") != std::string::npos) {
    throw Nonsense("hash");
  }
  return hash;
}

fs::path read_name(const std::string& text) {
  fs::path name = read_text(text);
  const auto is_odd = [](const fs::path& part) {
    return part == ".." || part == "." || part.empty();
  };
  if (name.empty() || text.size() > PATH_MAX || name.is_absolute() ||
      std::ranges::any_of(name, is_odd)) {
    throw Nonsense("file name");
  }
  return name;
}

std::string read_words(std::string_view text) { return printable(cut_to(text, kLongestWords)); }

void check(const wire::Piece& piece) {
  read_hash(piece.hash());
  read_amount(piece.offset());
  if (piece.size() < 1 || std::cmp_greater(piece.size(), kLargestPayload)) throw Nonsense("size");
}

void write(const Node& node, wire::Welcome& message) {
  message.set_cores(node.cores);
  message.set_memory(node.memory.count);
  for (const Gpu& gpu : node.gpus) {
    wire::Gpu& added = *message.add_gpus();
    added.set_uuid(gpu.uuid);
    added.set_name(gpu.name);
    added.set_memory(gpu.memory.count);
    added.set_is_exclusive(gpu.is_exclusive);
    added.set_installed(gpu.installed.count);
  }
}

Node read(const wire::Welcome& message) {
  Node node{read_cores(message.cores()), {read_amount(message.memory())}};
  std::set<std::string> uuids{""};
  for (const wire::Gpu& gpu : message.gpus()) {
    node.gpus.push_back({read_words(gpu.uuid()),
                         read_words(gpu.name()),
                         {read_amount(gpu.memory())},
                         gpu.is_exclusive(),
                         {read_amount(gpu.installed())}});
    if (!uuids.insert(node.gpus.back().uuid).second || message.gpus_size() > kMostGpus) {
      throw Nonsense("list of GPUs");
    }
  }
  return node;
}

void write(const RemoteTask& task, wire::Task& message) {
  const Action& action = task.action;
  message.set_attempt(task.attempt);
  message.set_holder(task.holder);
  message.set_stage(action.stage);
  message.set_builtin(action.builtin);
  for (const std::string& word : action.command) message.add_command(word);
  message.set_id(action.id);
  for (const std::int64_t amount : action.amounts.values) message.add_amounts(amount);
  message.set_threads(action.threads);
  if (action.gpu) message.set_gpu(action.gpu->uuid);
  message.set_hides_gpus(action.hides_gpus);
  if (action.timeout) message.set_timeout(std::min(action.timeout->count(), kLargestAmount));
  write(task.shown, *message.mutable_shown());
  write(task.workflow_files, *message.mutable_workflow_files());
  write(task.inputs, *message.mutable_inputs());
  message.set_input(task.input.native());
  for (const fs::path& path : task.declared) message.add_declared(path.native());
}

void read_needs(const wire::Task& message, Action& action) {
  if (std::cmp_not_equal(message.amounts_size(), kColumns.size())) throw Nonsense("need");
  std::ranges::transform(message.amounts(), action.amounts.values.begin(), read_amount);
  if (message.has_gpu()) action.gpu = Gpu{message.gpu(), "", {}};
}

RemoteTask read(const wire::Task& message) {
  RemoteTask task{read_amount(message.attempt()), read_amount(message.holder())};
  Action& action = task.action;
  action.stage = read_words(message.stage());
  action.builtin = read_words(message.builtin());
  for (const std::string& word : message.command()) action.command.push_back(read_text(word));
  if (action.builtin.empty() && action.command.empty()) throw Nonsense("command");
  action.id = read_text(message.id());
  read_needs(message, action);
  action.threads = read_cores(message.threads());
  action.hides_gpus = message.hides_gpus();
  if (message.has_timeout()) action.timeout = Duration(read_amount(message.timeout()));
  task.shown = read(message.shown());
  task.workflow_files = read(message.workflow_files());
  task.inputs = read(message.inputs());
  if (!message.input().empty()) task.input = read_name(message.input());
  for (const std::string& path : message.declared()) task.declared.push_back(read_name(path));
  return task;
}

void write(Moment start, const Usage& usage, wire::Progress& message) {
  message.set_start(microseconds_of(start));
  message.set_cpu_time(std::max<std::int64_t>(0, usage.cpu_time.count()));
  message.set_memory(usage.memory.count);
  if (usage.gpu_memory) message.set_gpu_memory(usage.gpu_memory->count);
}

Usage read(const wire::Progress& message) {
  Usage usage{Duration(read_amount(message.cpu_time())), {read_amount(message.memory())}};
  if (message.has_gpu_memory()) usage.gpu_memory = {read_amount(message.gpu_memory())};
  return usage;
}

void write(const RemoteResult& result, wire::Result& message) {
  const AttemptResult& attempt = result.result;
  write(result.start, attempt.usage, *message.mutable_progress());
  message.set_end(microseconds_of(result.end));
  if (attempt.outcome != Outcome::kDone) message.set_failure(attempt.cause);
  message.set_was_killed(attempt.was_killed);
  if (attempt.lacked == Column::kMemory) message.set_lacked(wire::Result::MEMORY);
  if (attempt.lacked == Column::kGpuMemory) message.set_lacked(wire::Result::GPU_MEMORY);
  write(result.made, *message.mutable_made());
  message.set_log(result.log);
}

RemoteResult read(const wire::Result& message, const std::vector<fs::path>& declared) {
  RemoteResult result{
      .result = {message.has_failure() ? Outcome::kFailed : Outcome::kDone,
                 read_words(message.failure()), read(message.progress()), message.was_killed()},
      .made = read(message.made()),
      .log = message.log().substr(0, kLongestLog)};
  if (message.lacked() == wire::Result::MEMORY) result.result.lacked = Column::kMemory;
  if (message.lacked() == wire::Result::GPU_MEMORY) result.result.lacked = Column::kGpuMemory;
  for (const Parcel& parcel : result.made) {
    const auto holds_it = [&](const fs::path& path) { return is_within(parcel.name, path); };
    if (std::ranges::none_of(declared, holds_it)) throw Nonsense("file name");
  }
  return result;
}

}  // namespace gantry::remote
