#pragma once

#include <array>

#include "libs/common/platform/metrics/metrics.h"
#include "services/sender/job.h"

namespace postern::sender {

// The metrics of requests. Thread-safe.
class Meters {
 public:
  Meters();

  void Began() { in_flight_.Increment(); }
  void Ended(const Outcome& outcome, Clock::duration taken);

 private:
  prometheus::Counter& CounterOf(const Outcome& outcome);

  // From 2xx to 5xx.
  const std::array<prometheus::Counter*, 4> classes_;
  prometheus::Counter& other_;
  prometheus::Counter& acknowledged_;
  prometheus::Counter& unfit_;
  prometheus::Counter& unanswered_;
  prometheus::Counter& refused_;
  prometheus::Counter& returned_;
  prometheus::Histogram& duration_;
  prometheus::Gauge& in_flight_;
};

}  // namespace postern::sender
