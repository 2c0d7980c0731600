#include "services/sender/brokers/courier.h"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

namespace postern::sender {
namespace {

constexpr int kCourierNiceness = 10;

std::unique_ptr<Producer> MakeProducer(guard::Protocol protocol, Line& line) {
  switch (protocol) {
    case guard::Protocol::kKafka:
      return MakeKafkaProducer(line);
    case guard::Protocol::kAmqp:
      return MakeAmqpProducer(line);
    case guard::Protocol::kSmtp:
      return MakeSmtpProducer(line);
  }
  return nullptr;
}

}  // namespace

Courier::Courier(guard::Protocol protocol, std::unique_ptr<Line> line,
                 const ResultSink& sink)
    : protocol_(protocol), line_(std::move(line)), sink_(sink) {}

Courier::~Courier() {
  Stop();
  thread_.join();
}

void Courier::Submit(Job job) {
  const std::lock_guard lock(mutex_);
  inbox_.push_back(std::move(job));
  idle_since_.reset();
  changed_.notify_one();
}

void Courier::Stop() {
  const std::lock_guard lock(mutex_);
  line_->Cut();
  if (!idle_since_) line_->Enforce();
  changed_.notify_one();
}

std::optional<Clock::time_point> Courier::IdleSince() {
  const std::lock_guard lock(mutex_);
  return idle_since_;
}

void Courier::Run() {
  // This applies to one thread and to those that it starts. Hundreds of them
  // must not crowd out the one that serves all HTTP endpoints.
  setpriority(PRIO_PROCESS, gettid(), kCourierNiceness);
  for (std::vector<Job> jobs; !(jobs = AwaitJobs()).empty();)
    Send(std::move(jobs));
  producer_.reset();
  stopped_ = true;
}

std::vector<Job> Courier::AwaitJobs() {
  std::unique_lock lock(mutex_);
  if (inbox_.empty()) idle_since_ = Clock::now();
  changed_.wait(lock, [&] { return !inbox_.empty() || line_->is_cut(); });
  return std::exchange(inbox_, {});
}

void Courier::Send(std::vector<Job> jobs) {
  Batch batch;
  for (Job& job : jobs) {
    if (tally_.Begin(job)) batch.jobs.push_back(std::move(job));
  }
  batch.pending = batch.jobs.size();
  batch.outcomes.resize(batch.pending);
  const std::optional<Outcome> failure =
      batch.jobs.empty() ? std::nullopt : Publish(batch);
  for (size_t i = 0; i < batch.jobs.size(); ++i)
    tally_.End(batch.jobs[i], batch.outcomes[i] ? *std::move(batch.outcomes[i])
                                                : failure.value());
  sink_(tally_.Take());
}

std::optional<Outcome> Courier::Publish(Batch& batch) {
  if (line_->is_cut()) return ShuttingDown();
  line_->SetDeadline(
      std::ranges::min_element(batch.jobs, {}, &Job::deadline)->deadline);
  if (producer_ == nullptr) producer_ = MakeProducer(protocol_, *line_);
  std::optional<Outcome> failure = producer_->Publish(batch);
  if (failure) {
    // It goes before the failures are reported, so that none is still sent
    // after its retry.
    line_->SetDeadline(Clock::now());
    producer_.reset();
    if (line_->is_cut()) failure = ShuttingDown();
  }
  line_->SetDeadline(Clock::time_point::max());
  return failure;
}

}  // namespace postern::sender
