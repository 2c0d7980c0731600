#include "services/sender/transfers.h"

#include <absl/status/statusor.h>

#include <algorithm>
#include <chrono>
#include <iterator>
#include <optional>
#include <string>
#include <utility>
#include <variant>

#include "libs/common/platform/status.h"

namespace postern::sender {
namespace {

using std::chrono::milliseconds;

constexpr milliseconds kLongestPoll(1000);
constexpr milliseconds kSlowStartCheckInterval(100);
constexpr size_t kMaxSpareExchanges = 2048;

// Answers are collected between one handful of starts and the next, so quick
// receivers are served by a few warm connections and not by a thousand new
// ones.
constexpr size_t kStartsPerPass = 64;

// About as many jobs as start while the next lease is being fetched.
constexpr size_t kLowWater = 512;

}  // namespace

Transfers::Transfers(Egress egress, std::unique_ptr<Multi> multi, Lookup lookup,
                     Resolver::Limits lookup_limits,
                     size_t most_idle_connections,
                     std::function<void()> on_intake)
    : egress_(std::move(egress)),
      multi_(std::move(multi)),
      on_intake_(std::move(on_intake)),
      resolver_(
          std::move(lookup),
          [this] {
            lookup_ended_ = true;
            multi_->Wake();
          },
          lookup_limits),
      spares_(egress_, std::min(most_idle_connections, kMaxSpareExchanges)),
      tokens_([this](Job job) { Send(std::move(job)); },
              [this](Job& job, Outcome outcome) {
                tally_.End(job, std::move(outcome));
              }) {}

Transfers::~Transfers() {
  for (const auto& [easy, transfer] : running_) multi_->Remove(easy);
}

void Transfers::Submit(std::vector<Job> jobs) {
  {
    const std::lock_guard lock(inbox_mutex_);
    std::ranges::move(jobs, std::back_inserter(inbox_));
  }
  multi_->Wake();
}

bool Transfers::CaughtUp() {
  const std::lock_guard lock(inbox_mutex_);
  return inbox_.size() <= kLowWater;
}

void Transfers::GiveUp() {
  giving_up_ = true;
  multi_->Wake();
}

std::vector<Result> Transfers::Pass() {
  Clock::time_point until = Clock::now() + kLongestPoll;
  if (!waiting_.empty()) until = std::min(until, waiting_.begin()->first);
  if (!waiting_.empty() || !running_.empty())
    until = std::min(until, next_check_);
  multi_->Poll(until);

  while (const std::optional<Multi::Ended> ended = multi_->TakeEnded()) {
    const auto node = running_.extract(ended->easy);
    node.mapped()->job.met_stranger =
        ended->code == CURLE_PEER_FAILED_VERIFICATION;
    End(*node.mapped(), node.mapped()->exchange->Finish(ended->code));
  }
  RetryWaiting();
  CheckSlowStarts();

  std::vector<Job> jobs = Intake();
  for (Job& job : jobs) {
    if (tally_.Begin(job)) tokens_.Begin(std::move(job));
  }
  spares_.Trim();
  tokens_.Trim();

  if (giving_up_) ReturnAll();
  // While jobs are queued, results are collected into larger reports, because
  // each endpoint in a report costs the database as much as several deliveries.
  if (jobs.size() == kStartsPerPass && tally_.size() < kLowWater) return {};
  return tally_.Take();
}

std::vector<Job> Transfers::Intake() {
  std::unique_lock lock(inbox_mutex_);
  const bool was_behind = inbox_.size() > kLowWater;
  std::vector<Job> jobs;
  for (; !inbox_.empty() && jobs.size() < kStartsPerPass; inbox_.pop_front())
    jobs.push_back(std::move(inbox_.front()));
  const bool caught_up = inbox_.size() <= kLowWater;
  lock.unlock();

  if (jobs.size() == kStartsPerPass) multi_->Wake();
  if (was_behind && caught_up) on_intake_();
  return jobs;
}

void Transfers::Send(Job job) {
  auto transfer = std::make_unique<Transfer>(std::move(job));
  const SignedRequest& request = transfer->job.request;
  absl::StatusOr<guard::Destination> target =
      egress_.guard().Admit(request.url(), request.internal());
  if (!target.ok()) {
    End(*transfer,
        Failure(Outcome::REFUSED, std::string(Message(target.status()))));
    return;
  }
  transfer->target = *std::move(target);
  Launch(std::move(transfer));
}

// Moves a transfer to running_, waiting_ or its end.
void Transfers::Launch(std::unique_ptr<Transfer> transfer) {
  const Clock::time_point deadline = transfer->job.deadline;
  const auto left = std::chrono::ceil<milliseconds>(deadline - Clock::now());

  std::variant<Route, Obstacle> plan =
      egress_.Plan(transfer->target, resolver_);
  if (auto* obstacle = std::get_if<Obstacle>(&plan)) {
    if (obstacle->temporary && left > milliseconds(0)) {
      waiting_.emplace(deadline, std::move(transfer));
    } else {
      End(*transfer, Failure(obstacle->kind, std::move(obstacle->cause)));
    }
    return;
  }

  transfer->exchange =
      spares_.Take(transfer->job, transfer->target, std::get<Route>(plan));

  // To libcurl, a timeout of zero means none.
  transfer->exchange->Prepare(transfer->job, transfer->target,
                              std::get<Route>(std::move(plan)),
                              std::max(left, milliseconds(1)));
  CURL* const easy = transfer->exchange->easy();
  multi_->Add(easy);
  running_.emplace(easy, std::move(transfer));
}

// Tries them all again if a lookup has ended, and otherwise those that are due.
void Transfers::RetryWaiting() {
  const auto last = lookup_ended_.exchange(false)
                        ? waiting_.end()
                        : waiting_.upper_bound(Clock::now());
  std::vector<std::unique_ptr<Transfer>> retries;
  for (auto next = waiting_.begin(); next != last; next = waiting_.erase(next))
    retries.push_back(std::move(next->second));
  for (std::unique_ptr<Transfer>& transfer : retries)
    Launch(std::move(transfer));
}

// Attends to the lookups and connections that are taking long.
void Transfers::CheckSlowStarts() {
  const Clock::time_point now = Clock::now();
  if (now < next_check_) return;
  next_check_ = now + kSlowStartCheckInterval;
  if (!waiting_.empty()) resolver_.CheckIfSlow();
  for (const auto& [easy, transfer] : running_)
    transfer->exchange->AdvanceConnecting(now);
}

void Transfers::ReturnAll() {
  for (const auto& [deadline, transfer] : std::exchange(waiting_, {}))
    End(*transfer, ShuttingDown());
  for (const auto& [easy, transfer] : std::exchange(running_, {})) {
    multi_->Remove(easy);
    End(*transfer, transfer->exchange->answered()
                       ? transfer->exchange->Finish(CURLE_ABORTED_BY_CALLBACK)
                       : ShuttingDown());
  }
}

void Transfers::End(Transfer& transfer, Outcome outcome) {
  if (transfer.exchange != nullptr)
    spares_.Keep(transfer.job, transfer.target, std::move(transfer.exchange));
  tokens_.End(std::move(transfer.job), std::move(outcome));
}

}  // namespace postern::sender
