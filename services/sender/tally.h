#pragma once

#include <utility>
#include <vector>

#include "services/sender/job.h"

namespace postern::sender {

// Times jobs, counts and logs how they end, and collects their results. For one
// thread.
class Tally {
 public:
  // It starts the metrics at zero.
  Tally();

  // Starts a job's clock. If too little of its lease is left, it ends the job
  // and returns false.
  bool Begin(Job& job);

  void End(Job& job, Outcome outcome);

  size_t size() const { return results_.size(); }
  std::vector<Result> Take() { return std::exchange(results_, {}); }

 private:
  std::vector<Result> results_;
};

}  // namespace postern::sender
