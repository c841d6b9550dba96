#include "core/run/attempt.h"

#include <fcntl.h>

#include <thread>

#include "core/base/error.h"
#include "core/base/text.h"

namespace gantry {
namespace {
namespace fs = std::filesystem;

Bytes size_of(const fs::path& path) {
  if (fs::is_regular_file(path)) return {static_cast<std::int64_t>(fs::file_size(path))};
  Bytes sum;
  if (!fs::is_directory(fs::symlink_status(path))) return sum;
  for (const auto& entry : fs::directory_iterator(path)) sum = sum + size_of(entry);
  return sum;
}

void append(const fs::path& log, std::string_view text) {
  write_all(open_file(log, O_WRONLY | O_CREAT | O_APPEND, 0600), text, log);
}

}  // namespace

Attempt::Attempt(AttemptPlan plan, std::unique_ptr<Worker> worker) : plan_(std::move(plan)) {
  if (plan_.machine) return;
  const Recipe& recipe = plan_.files.recipe();
  const Scan& scan = plan_.files.scan();
  execution_.emplace(plan_.action,
                     Places{plan_.folder, plan_.log, scan.source, recipe.workflow().folder,
                            recipe.builtins().program, scan.series},
                     *plan_.environment, std::move(worker));
}

AttemptEnd Attempt::run() {
  AttemptEnd end;
  const fs::path arrivals = fs::path(plan_.folder) += ".in";
  auto blamed = AttemptEnd::Fault::kKeeper;
  try {
    if (!plan_.obstacle.empty()) throw Error("{}", plan_.obstacle);
    if (plan_.stock) {
      plan_.stock->bring_home(plan_.files, plan_.stage, plan_.machine.get(), arrivals,
                              stop_.get_token());
    }
    blamed = AttemptEnd::Fault::kOwn;
    plan_.machine ? run_there(end) : run_here(end);
  } catch (const MachineFault& fault) {
    end.outcome = Outcome::kInterrupted;
    end.cause = fault.what();
    end.fault = blamed;
  } catch (const std::exception& error) {
    end.outcome = Outcome::kFailed;
    end.cause = cause_of(error);
  }
  if (stop_.stop_requested() && !end.has_taken) {
    const std::scoped_lock lock(mutex_);
    end = {{.outcome = stopped_as_, .usage = end.usage}};
  }
  std::error_code ignored;
  if (plan_.stock) fs::remove_all(arrivals, ignored);
  if (end.outcome != Outcome::kDone) remove_folder(end);
  close_log(end);
  return end;
}

bool Attempt::has_met_full_disk() const {
  return plan_.overflows->any_since(overflows_before_, plan_.home);
}

void Attempt::remove_folder(AttemptEnd& end) const {
  const fs::path& output = plan_.files.recipe().settings().output;
  const bool names_output = end.cause.find('`' + output.native()) != std::string::npos;
  const fs::path& disk = names_output ? output : plan_.home;
  const bool lacks_room = is_for_lack_of(room_at(disk), end.cause);
  // Its log may have had no room for the cause.
  const bool was_full = has_met_full_disk();
  std::error_code ignored;
  fs::remove_all(plan_.folder, ignored);
  if (end.outcome != Outcome::kFailed || !(lacks_room || was_full)) return;
  end.outcome = Outcome::kInterrupted;
  end.lacked_room = room_at(lacks_room ? disk : plan_.home);
  end.is_in_doubt = !lacks_room;
}

void Attempt::accept(const std::vector<ScanFiles::Shown>& shown, const ScanFiles::Hashes& afar,
                     AttemptEnd& end) {
  const Recipe& recipe = plan_.files.recipe();
  Bytes size;
  for (const fs::path& file : recipe.stage(plan_.stage).outputs)
    size = size + size_of(plan_.folder / file);
  while (room_at(recipe.settings().output, size).is_short()) {
    if (stop_.stop_requested()) {
      const std::scoped_lock lock(mutex_);
      end.outcome = stopped_as_;
      return;
    }
    awaited_room_ = size.count;
    end.has_waited = true;
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  }
  awaited_room_ = 0;
  const std::optional<Gpu>& gpu = plan_.action.gpu;
  end.outdates =
      plan_.files.accept(plan_.stage, plan_.folder, shown, gpu ? gpu->name : "cpu", afar);
}

void Attempt::close_log(AttemptEnd& end) const {
  std::error_code ignored;
  if (end.outcome != Outcome::kFailed) {
    if (fs::is_empty(plan_.log, ignored)) fs::remove(plan_.log, ignored);
    return;
  }
  try {
    append(plan_.log, "gantry: " + end.cause + '\n');
    end.log = plan_.log;
  } catch (const Error& error) {
    end.cause += fmt::format(" {}", error.what());
  }
}

bool Attempt::take(AttemptEnd& end) {
  if (end.outcome != Outcome::kDone) return false;
  end.has_taken = !stop_.stop_requested() && !plan_.is_taken->exchange(true);
  if (!end.has_taken) end.outcome = Outcome::kCancelled;
  return end.has_taken;
}

void Attempt::run_here(AttemptEnd& end) {
  const auto shown = plan_.files.prepare(plan_.stage, plan_.folder);
  static_cast<AttemptResult&>(end) = execution_->run();
  // A program may overlook a failed write, and exit with 0.
  if (end.outcome == Outcome::kDone && has_met_full_disk()) {
    throw Error("The disk of the state folder was full while the task ran.");
  }
  if (!take(end)) return;
  accept(shown, {}, end);
  if (!plan_.stock || end.outcome != Outcome::kDone) return;
  for (const fs::path& file : plan_.files.recipe().stage(plan_.stage).files()) {
    end.sizes[file] = size_of(plan_.files.kept(plan_.stage) / file);
  }
}

void Attempt::run_there(AttemptEnd& end) {
  const std::stop_token stop = stop_.get_token();
  const Stage& stage = plan_.files.recipe().stage(plan_.stage);
  RemoteTask task = plan_.stock->send(plan_.files, plan_.stage, plan_.machine, stop);
  task.attempt = plan_.attempt;
  task.action = plan_.action;
  if (!stage.names("{id}")) task.action.id = instance_name(plan_.files.scan().instance);
  const auto see = [&](const RemoteSighting& sighting) {
    const std::scoped_lock lock(mutex_);
    sighting_ = sighting;
  };
  const RemoteResult reply = plan_.machine->run(
      task, [&](Moment start, const Usage& usage) { see({start, usage}); }, stop);
  see({reply.start, reply.result.usage, reply.end});
  static_cast<AttemptResult&>(end) = reply.result;
  if (!reply.log.empty()) append(plan_.log, reply.log);
  const std::string name = plan_.machine->state().node.name;
  if (end.outcome == Outcome::kFailed) {
    end.cause = fmt::format("{} (on {})", printable(end.cause), name);
    return;
  }
  if (end.outcome != Outcome::kDone) throw MachineFault("Node `{}` stopped a task.", name);

  // For less, the scan's next task would lose its place to gain nothing.
  constexpr Bytes kWorthOverlapping = mebibytes(1);
  Bytes made;
  for (const Parcel& parcel : reply.made) made = made + parcel.size;
  if (!stage.is_builtin() && made > kWorthOverlapping) plan_.on_computed();
  const auto left = plan_.stock->collect(stage, reply.made, *plan_.machine, plan_.folder, stop);
  if (!take(end)) return;
  ScanFiles::Hashes afar;
  for (const Parcel& parcel : reply.made) {
    if (!left.empty() && !parcel.hash.empty()) afar[parcel.name] = parcel.hash;
  }
  accept({}, afar, end);
  if (end.outcome != Outcome::kDone) return;
  plan_.stock->note_left(stage, left, plan_.machine);
  for (const fs::path& file : stage.files()) {
    for (const Parcel& parcel : reply.made) {
      if (is_within(parcel.name, file)) end.sizes[file] = end.sizes[file] + parcel.size;
    }
  }
}

void Attempt::stop(Outcome outcome) {
  {
    const std::scoped_lock lock(mutex_);
    if (!stop_.stop_requested()) stopped_as_ = outcome;
  }
  stop_.request_stop();
  if (execution_) execution_->stop(outcome);
}

std::optional<RemoteSighting> Attempt::sighting() const {
  const std::scoped_lock lock(mutex_);
  return sighting_;
}

}  // namespace gantry
