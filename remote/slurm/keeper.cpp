#include "remote/slurm/keeper.h"

#include <algorithm>
#include <future>
#include <ranges>

#include "core/run/threads.h"

namespace gantry::remote::slurm {
namespace {
using namespace std::chrono_literals;
using Health = MachineState::Health;

// squeue(1) asks for as few calls as can be. A job's end shows first in its connection, so running
// jobs are looked up only for a changed time limit.
constexpr Duration kFirstPoll = 500ms, kQueuedPoll = 30s, kRunningPoll = 5min;
constexpr Duration kFirstJobPause = 2s, kLongestJobPause = 5min, kLongestRetry = 1min;
/// For a cluster that has never answered.
constexpr Duration kFirstPatience = 10s;
/// Slurm takes five minutes by default to notice a dead node, and resumes a suspended job whenever.
constexpr Duration kLongestSilence = 1min;
constexpr Duration kWaitWorthTelling = 5s;
constexpr Duration kFarewell = 5s;
constexpr int kMostFailedJobs = 3;

}  // namespace

Keeper::Keeper(std::string node, Request request, std::string desktop, Tell tell)
    : node_(std::move(node)),
      desktop_(std::move(desktop)),
      request_(std::move(request)),
      tell_(std::move(tell)),
      polls_(kFirstPoll),
      submissions_(kFirstJobPause),
      retries_(kFirstJobPause) {}

Keeper::~Keeper() {
  {
    Threads closers;
    for (const auto& allocation : allocations()) {
      closers.start([allocation] { allocation->agent().close(true); });
    }
  }
  if (!cluster_) return;
  // If this fails, each job ends by itself.
  std::stop_source stop;
  const auto clearing =
      std::async(std::launch::async, [&] { cluster_->clear_all(stop.get_token()); });
  clearing.wait_for(kFarewell);
  stop.request_stop();
}

std::vector<std::shared_ptr<Allocation>> Keeper::allocations() const {
  std::vector<std::shared_ptr<Allocation>> all;
  for (const auto& [id, ticket] : tickets_) {
    if (ticket.allocation) all.push_back(ticket.allocation);
  }
  return all;
}

void Keeper::step(const Appetite& appetite, const std::stop_token& stop) {
  watch_agents();
  if (!retries_.is_due() || (has_given_up_ && tickets_.empty())) return;
  try {
    if (!cluster_) {
      auto cluster = std::make_shared<Cluster>(node_, request_, desktop_, stop);
      cluster->clear_all(stop);
      cluster_ = std::move(cluster);
    }
    if (failing_since_ || (!tickets_.empty() && polls_.is_due())) poll(stop);
    resize_to(has_given_up_ ? Appetite{} : appetite, stop);
    failing_since_.reset();
    retries_.hurry();
    return;
  } catch (const Refusal& refusal) {
    give_up(refusal.what());
  } catch (const std::exception& error) {
    if (stop.stop_requested()) return;
    if (!failing_since_) {
      failing_since_ = now();
      tell_once(cause_of(error));
    } else if (since(*failing_since_) > (cluster_ ? request_.linger : kFirstPatience) &&
               std::ranges::none_of(tickets_ | std::views::values, &Ticket::was_up)) {
      give_up(cause_of(error));
    }
  }
  for (auto& [id, ticket] : tickets_) ticket.doubted.reset();
  retries_.wait(kLongestRetry);
}

void Keeper::watch_agents() {
  for (auto& [id, ticket] : tickets_) {
    if (!ticket.allocation) continue;
    const bool is_up = ticket.allocation->state().health == Health::kUp;
    if (std::exchange(ticket.was_up, is_up) == is_up) continue;
    if (!is_up) {
      polls_.hurry();
      continue;
    }
    ticket.doubted.reset();
    failed_jobs_ = 0;
    AgentMachine& agent = ticket.allocation->agent();
    if (std::ssize(agent.state().node.gpus) >= request_.gpus) continue;
    for (const std::string& problem : agent.gpu_problems()) {
      tell_once(
          fmt::format("On node `{}`, built-in stages cannot use a GPU that Slurm granted: {}.",
                      node_, problem));
    }
  }
}

void Keeper::poll(const std::stop_token& stop) {
  const Moment asked = now();
  std::map<JobId, Job> jobs;
  // The controller forgets a job some minutes after its end.
  for (const auto& [id, ticket] : tickets_) jobs[id] = {id, "COMPLETED"};
  for (const Job& job : cluster_->list(stop)) jobs[job.id] = job;
  for (const auto& [id, job] : jobs) {
    if (tickets_.contains(id)) {
      follow(job, asked, stop);
    } else if (job.phase() == Job::Phase::kQueued || job.phase() == Job::Phase::kGranted) {
      // An sbatch that timed out may have queued it all the same.
      cluster_->clear(id, stop);
    }
  }
  const bool is_settled = std::ranges::all_of(tickets_ | std::views::values, &Ticket::was_up);
  polls_.wait(is_settled ? kRunningPoll : kQueuedPoll);
}

void Keeper::follow(const Job& job, Moment asked, const std::stop_token& stop) {
  Ticket& ticket = tickets_.at(job.id);
  const Job::Phase phase = job.phase();
  if (phase == Job::Phase::kEnded || (phase == Job::Phase::kQueued && ticket.allocation)) {
    lose(job.id, job.fate(), job.has_failed(), stop);
  } else if (phase == Job::Phase::kEnding) {
    ticket.is_ending = true;
    if (ticket.allocation) ticket.allocation->agent().close(true);
  } else if (phase == Job::Phase::kGranted) {
    if (!ticket.allocation) {
      queue_time_ = since(ticket.submitted);
      ticket.allocation = std::make_shared<Allocation>(cluster_, node_, job.id);
    }
    if (job.left) ticket.allocation->set_closing(asked + *job.left);
    if (ticket.was_up) return;
    if (!ticket.doubted) ticket.doubted = asked;
    const bool is_gone = ticket.allocation->state().health == Health::kGone;
    if (!is_gone && since(*ticket.doubted) < std::min(kLongestSilence, request_.linger)) return;
    const bool is_suspended = job.state == "SUSPENDED" || job.state == "STOPPED";
    lose(job.id, is_suspended ? "was suspended" : "does not answer",
         !is_suspended && !ticket.allocation->agent().was_reached(), stop);
  } else if (const auto fix = job.fix(); fix && !cluster_->request().has_several_partitions()) {
    give_up(fmt::format("Node `{}`: Slurm queued a job that it will never start ({}). {}", node_,
                        job.reason, *fix));
  } else if (since(ticket.submitted) > kWaitWorthTelling && job.reason != "None") {
    tell_once(fmt::format("Node `{}` waits in Slurm's queue ({}).", node_, job.reason));
  }
}

void Keeper::resize_to(const Appetite& appetite, const std::stop_token& stop) {
  std::vector<Holding> holdings;
  for (const auto& [id, ticket] : tickets_) {
    if (ticket.is_ending) continue;
    holdings.push_back(ticket.allocation ? ticket.allocation->holding() : Holding{id});
    if (!holdings.back().left) last_relief_ = now();
  }
  (appetite.waiting > 0 ? last_waiting_ : last_relief_) = now();
  const Resizing resizing =
      resize(cluster_->request(),
             {appetite, since(last_relief_), since(last_waiting_), queue_time_}, holdings);
  for (const JobId job : resizing.unwanted) release(job, stop);
  if (resizing.more > 0 && submissions_.is_due()) submit(stop);
}

void Keeper::submit(const std::stop_token& stop) {
  try {
    tickets_[cluster_->submit(stop)] = {};
  } catch (const SubmissionLimit& limit) {
    tell_once(limit.what());
    submissions_.wait(kLongestJobPause);
    return;
  }
  polls_.hurry();
}

std::string Keeper::release(JobId job, const std::stop_token& stop) {
  const auto allocation = tickets_.extract(job).mapped().allocation;
  // Jobs that come to nothing, for whatever cause, are asked for ever more slowly.
  if (allocation && allocation->has_run_a_task()) {
    submissions_.hurry();
  } else {
    submissions_.wait(kLongestJobPause);
  }
  if (allocation) allocation->agent().close(true);
  return cluster_->clear(job, stop);
}

void Keeper::lose(JobId job, std::string_view fate, bool has_failed, const std::stop_token& stop) {
  const auto allocation = tickets_.at(job).allocation;
  const bool is_unreached = allocation && !allocation->agent().was_reached();
  const std::string log = release(job, stop);
  if (!has_failed) {
    tell_(fmt::format("Node `{}`: job {} {}. Its unfinished tasks run again.", node_, job, fate));
    return;
  }
  std::string words = log;
  if (words.empty() && is_unreached) {
    for (const std::string& notice : allocation->agent().take_notices()) words = notice;
  }
  const std::string notice = fmt::format(
      "Node `{}`: running the agent failed, and job {} {} ({}). Check that compute nodes have "
      "`{}` too, or name another folder with `?folder=PATH` in the address.",
      node_, job, fate, words.empty() ? "it left no log" : words, request_.address.folder.string());
  if (++failed_jobs_ == kMostFailedJobs) {
    give_up(notice);
  } else {
    tell_(notice);
  }
}

void Keeper::tell_once(const std::string& notice) {
  if (told_.insert(notice).second) tell_(notice);
}

void Keeper::give_up(const std::string& notice) {
  if (!std::exchange(has_given_up_, true)) tell_once(notice);
}

}  // namespace gantry::remote::slurm
