#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "libs/common/domain/guard/broker_url.h"
#include "services/sender/brokers/line.h"
#include "services/sender/brokers/producer.h"
#include "services/sender/job.h"
#include "services/sender/tally.h"

namespace postern::sender {

// Takes results from any thread.
using ResultSink = std::function<void(std::vector<Result>)>;

// Sends one endpoint's jobs on a thread of its own, in batches of all that has
// arrived since the last. Thread-safe; `sink` must outlive it.
class Courier {
 public:
  Courier(guard::Protocol protocol, std::unique_ptr<Line> line,
          const ResultSink& sink);
  ~Courier();

  // It must not have been stopped.
  void Submit(Job job);

  // Has its thread end, and the jobs that it still has end as RETURNED.
  void Stop();
  bool stopped() const { return stopped_; }

  int64_t tenant_hash() const { return line_->connection().tenant_hash(); }

  // Empty while it has jobs.
  std::optional<Clock::time_point> IdleSince();

  // Call it often while it has jobs.
  void Enforce() { line_->Enforce(); }

 private:
  void Run();
  // Empty once it is to stop.
  std::vector<Job> AwaitJobs();
  void Send(std::vector<Job> jobs);
  std::optional<Outcome> Publish(Batch& batch);

  const guard::Protocol protocol_;
  const std::unique_ptr<Line> line_;
  const ResultSink& sink_;
  std::unique_ptr<Producer> producer_;
  Tally tally_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<Job> inbox_;
  std::optional<Clock::time_point> idle_since_;
  std::atomic<bool> stopped_ = false;
  std::thread thread_{&Courier::Run, this};
};

}  // namespace postern::sender
