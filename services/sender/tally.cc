#include "services/sender/tally.h"

#include <absl/strings/ascii.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <string>

#include "libs/common/platform/text.h"
#include "services/sender/budget.h"
#include "services/sender/meters.h"

namespace postern::sender {
namespace {

Meters& TheMeters() {
  static Meters meters;
  return meters;
}

// A URL or a header may hold a secret, so the line has neither.
void Log(const std::string& delivery_id, const Outcome& outcome) {
  if (outcome.kind() == Outcome::ACKNOWLEDGED) {
    spdlog::debug("{} acknowledged in {} ms", delivery_id,
                  outcome.duration_ms());
    return;
  }
  if (outcome.kind() == Outcome::ANSWERED) {
    const bool success = outcome.status_code() / 100 == 2;
    spdlog::log(success ? spdlog::level::debug : spdlog::level::info,
                "{} answered {} in {} ms", delivery_id, outcome.status_code(),
                outcome.duration_ms());
    return;
  }
  const bool unanswered = outcome.kind() == Outcome::UNANSWERED;
  spdlog::log(unanswered ? spdlog::level::info : spdlog::level::warn,
              "{} {} after {} ms: {}", delivery_id,
              absl::AsciiStrToLower(Outcome::Kind_Name(outcome.kind())),
              outcome.duration_ms(), Printable(outcome.error()));
}

}  // namespace

Tally::Tally() { TheMeters(); }

bool Tally::Begin(Job& job) {
  TheMeters().Began();
  job.began = Clock::now();
  const std::chrono::milliseconds timeout(job.request.timeout_ms());
  // A request must end before its lease does, or another sender could be
  // sending the same delivery at the same time.
  job.deadline = std::min(job.began + timeout, job.expiry.earliest);
  if (job.deadline - job.began >= timeout / 2) return true;
  End(job, Failure(Outcome::RETURNED, "too little of the lease is left"));
  return false;
}

void Tally::End(Job& job, Outcome outcome) {
  SignedRequest& request = job.request;
  outcome.set_allocated_lease(request.release_lease());
  const Clock::duration taken = Clock::now() - job.began;
  outcome.set_duration_ms(
      static_cast<int32_t>(taken / std::chrono::milliseconds(1)));
  TheMeters().Ended(outcome, taken);
  Log(request.delivery_id(), outcome);
  results_.push_back({std::move(outcome), job.expiry, BudgetedBytes(request),
                      std::chrono::milliseconds(request.report_delay_ms())});
}

}  // namespace postern::sender
