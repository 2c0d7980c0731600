#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>

#include "postern/internal/v1/lease.pb.h"

namespace postern::sender {

using Clock = std::chrono::steady_clock;
using Connection = internal::v1::Connection;
using Outcome = internal::v1::Outcome;
using SignedRequest = internal::v1::SignedRequest;

// When a lease ends, by this process's clock. The dispatcher counts from a
// moment during the Lease call, so only bounds are known.
struct Expiry {
  Clock::time_point earliest;
  Clock::time_point latest;
};

// A leased request. It is moved from stage to stage, never copied.
struct Job {
  SignedRequest request;
  Expiry expiry;
  // Null if its URL is all that it needs.
  std::shared_ptr<const Connection> connection;

  // Tally sets these two.
  Clock::time_point began;
  Clock::time_point deadline;

  // It is its connection's token request, and has no lease.
  bool fetches_token = false;
  // It has been sent again after a 401.
  bool resent = false;
  // The server's certificate was not trusted.
  bool met_stranger = false;
  // It trusts the sender's authorities, even if its connection has its own.
  bool trusts_bundle = false;
};

// What is left of a job once its request has ended.
struct Result {
  Outcome outcome;
  Expiry expiry;
  int64_t budgeted_bytes = 0;
  // How long a success may wait for others to be reported with.
  std::chrono::milliseconds report_delay{};
  // The reports that found its endpoint locked.
  int passed_over = 0;
};

// The outcome of a request that got no answer.
inline Outcome Failure(Outcome::Kind kind, std::string cause) {
  Outcome outcome;
  outcome.set_kind(kind);
  outcome.set_error(std::move(cause));
  return outcome;
}

inline Outcome ShuttingDown() {
  return Failure(Outcome::RETURNED, "the sender is shutting down");
}

// Why a request cannot start.
struct Obstacle {
  Outcome::Kind kind;
  std::string cause;

  // It may clear when a lookup ends. It is reported if time runs out first.
  bool temporary = false;
};

}  // namespace postern::sender
