#include "services/sender/meters.h"

#include <chrono>

namespace postern::sender {
namespace {

prometheus::Counter& Requests(const char* outcome) {
  return metrics::Counter("postern_sender_requests_total",
                          "Requests that have ended.", {{"outcome", outcome}});
}

}  // namespace

Meters::Meters()
    : classes_{&Requests("2xx"), &Requests("3xx"), &Requests("4xx"),
               &Requests("5xx")},
      other_(Requests("other")),
      acknowledged_(Requests("acknowledged")),
      unfit_(Requests("unfit")),
      unanswered_(Requests("unanswered")),
      refused_(Requests("refused")),
      returned_(Requests("returned")),
      duration_(metrics::Latency(
          "postern_sender_request_duration_seconds",
          "How long receivers took to answer, or to fail to.")),
      in_flight_(metrics::Gauge("postern_sender_requests_in_flight",
                                "Requests that have begun and not ended.")) {}

void Meters::Ended(const Outcome& outcome, Clock::duration taken) {
  in_flight_.Decrement();
  CounterOf(outcome).Increment();
  if (outcome.kind() != Outcome::REFUSED && outcome.kind() != Outcome::RETURNED)
    duration_.Observe(std::chrono::duration<double>(taken).count());
}

prometheus::Counter& Meters::CounterOf(const Outcome& outcome) {
  if (outcome.kind() == Outcome::ACKNOWLEDGED) return acknowledged_;
  if (outcome.kind() == Outcome::UNFIT) return unfit_;
  if (outcome.kind() == Outcome::UNANSWERED) return unanswered_;
  if (outcome.kind() == Outcome::REFUSED) return refused_;
  if (outcome.kind() == Outcome::RETURNED) return returned_;
  const int hundreds = outcome.status_code() / 100;
  return hundreds >= 2 && hundreds <= 5 ? *classes_.at(hundreds - 2) : other_;
}

}  // namespace postern::sender
