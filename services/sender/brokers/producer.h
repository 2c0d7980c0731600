#pragma once

#include <memory>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "services/sender/brokers/line.h"
#include "services/sender/job.h"

namespace postern::sender {

// One endpoint's jobs that go out together.
struct Batch {
  // Gives a job its outcome, unless it has one.
  void Settle(size_t job, Outcome outcome) {
    if (outcomes.at(job)) return;
    outcomes[job] = std::move(outcome);
    --pending;
  }

  std::vector<Job> jobs;
  std::vector<std::optional<Outcome>> outcomes;
  size_t pending = 0;
};

inline Outcome Acknowledged() {
  Outcome outcome;
  outcome.set_kind(Outcome::ACKNOWLEDGED);
  return outcome;
}

// The name and the value of a header that reads "name: value".
inline std::pair<std::string_view, std::string_view> SplitHeader(
    std::string_view header) {
  const size_t colon = header.find(": ");
  return {header.substr(0, colon), header.substr(colon + 2)};
}

// A client of one broker or mail server. It connects when it needs to. For one
// thread; its line must outlive it.
class Producer {
 public:
  virtual ~Producer() = default;

  // Blocks until each job is settled, or else returns the outcome of those that
  // are not. It does so soon after the line's time is up. After returning an
  // outcome, it is fit only to be destroyed.
  virtual std::optional<Outcome> Publish(Batch& batch) = 0;
};

std::unique_ptr<Producer> MakeKafkaProducer(Line& line);
std::unique_ptr<Producer> MakeAmqpProducer(Line& line);
std::unique_ptr<Producer> MakeSmtpProducer(Line& line);

}  // namespace postern::sender
