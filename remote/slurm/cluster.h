// Slurm's commands, on the login host. Nothing here needs accounting, so `sacct` may be absent.
#pragma once

#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include "remote/slurm/jobs.h"
#include "remote/slurm/request.h"
#include "remote/ssh/deploy.h"

namespace gantry::remote::slurm {

/// The account has as many jobs as it may.
class SubmissionLimit : public Error {
 public:
  using Error::Error;
};

/// An agent leaves the rest of a job's memory for itself and for tasks that overrun, since Slurm
/// may end the whole job for one byte too many.
inline constexpr int kUsableMemoryPercent = 90;

/// The jobs of one desktop's node. Any thread may use it. Its calls block, and throw `Refusal` when
/// trying again cannot help and `Error` when it may. Both name the node, the step and the fix.
class Cluster {
 public:
  /// Fits the request to the partition, and puts the agent in its folder.
  Cluster(const std::string& node, Request request, const std::string& desktop,
          const std::stop_token& stop);

  const Host& host() const { return host_; }
  const Request& request() const { return request_; }

  /// Has a job checked, and queues none.
  void test(const std::stop_token& stop) const;
  JobId submit(const std::stop_token& stop) const;
  /// With those that have ended, for as long as the controller remembers them.
  std::vector<Job> list(const std::stop_token& stop) const;
  /// Cancels the job unless it has ended, and removes its files. Gives the last words of its log.
  std::string clear(JobId job, const std::stop_token& stop) const;
  /// The same for every job, also those of an earlier engine.
  void clear_all(const std::stop_token& stop) const;
  /// A stream to the daemon of a running job, whose bytes `meter` counts. `verb` is that of
  /// `gantry-agent`.
  std::unique_ptr<Stream> attach(JobId job, std::shared_ptr<Meter> meter,
                                 const std::stop_token& stop,
                                 std::string_view verb = "attach") const;

 private:
  /// Only a command that judges the request can refuse it.
  std::string run(std::string_view step, const std::string& script, const std::stop_token& stop,
                  bool may_refuse = false) const;
  std::string sbatch(std::string_view option) const;
  std::string job_script() const;
  // Words of `sh`, and so is `job`.
  std::string folder_of(std::string_view job) const;
  std::string log_of(std::string_view job) const;

  Host host_;
  Request request_;
  std::string job_name_;
  Deployment deployment_;
};

}  // namespace gantry::remote::slurm
