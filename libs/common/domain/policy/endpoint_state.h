#pragma once

#include <absl/time/time.h>

#include <cstdint>
#include <string>
#include <string_view>

#include "libs/common/domain/ids.h"
#include "libs/common/domain/policy/health.h"
#include "libs/common/domain/policy/policy.h"

namespace postern::policy {

// A receiver that hangs from the start ties up no more requests than this.
inline constexpr int kFirstWindow = 4;

// An endpoint with this much payload out starts nothing more, so that one that
// hangs on large payloads cannot fill a sender's memory.
inline constexpr int kEnoughBytesInFlight = 4 << 20;

// An endpoint's counts, pace and health, which decide how many requests it may
// start. The queue loads it under a lock, tells it what happened and stores it
// again.
struct EndpointState {
  EndpointId endpoint = 0;
  std::string tenant_key;
  // A postern.v1.Endpoint.Kind.
  int kind = 0;
  Policy policy;
  // It is paused or disabled.
  bool paused = false;
  bool deleted = false;
  bool critical = false;

  // `owed` counts the unsettled deliveries. Of those, `ready` could be leased
  // now and `in_flight` are leased.
  int64_t owed = 0;
  int64_t ready = 0;
  int in_flight = 0;
  int bytes_in_flight = 0;
  // No ready delivery has a lower sequence. A lease starts its search here,
  // past the index entries of finished work.
  int64_t head = 0;

  // The requests that may be out at once. As with TCP's congestion window, each
  // success adds one, up to `max_in_flight`, and each sign of overload halves
  // it.
  int window = kFirstWindow;
  // When the rate limit allows the next request. Without a limit it is when the
  // endpoint last leased, so that the longest waiting of a tenant's endpoints
  // goes first.
  absl::Time rate_clock = kNever;
  // The same for its tenant's limit, if there is one. It is not stored with the
  // rest, and a lease reads it apart.
  absl::Time tenant_rate_clock = kNever;
  // The end of a short rest, or of one that the receiver asked for.
  absl::Time resting_until = kNever;
  // When its URL last changed.
  absl::Time moved_at = kNever;
  Health health;

  // Such an endpoint has its environment alone as its tenant key.
  bool ServesAllTenants() const {
    return tenant_key.find('/') == std::string::npos;
  }

  // When Room will next be positive, or InfiniteFuture if time alone will not
  // make it so.
  absl::Time RunAt() const;
  // The requests that may start now.
  int Room(absl::Time now) const;
  // Whether its next requests may have to wait until those that are out have
  // been reported.
  bool AwaitsOutcomes() const;
  // Whether it has been failing for `give_up_after`.
  bool Hopeless(absl::Time now) const;

  void AddReady(int64_t sequence);
  // Counts one lease. An endpoint's leases must come in order of sequence.
  // `overtakes` says that ready deliveries were left before it.
  void OnLeased(int64_t sequence, int payload_bytes, absl::Time now,
                bool overtakes = false);
  void OnLeaseEnded(int payload_bytes);

  HealthChange OnSuccess(absl::Time now);
  // `retry_after` is the wait that the receiver asked for.
  HealthChange OnFailure(int status_code, std::string_view error,
                         absl::Time now, absl::Duration retry_after = {});
  // Follows OnFailure, for a request that got no answer in all of `waited`.
  void OnHang(absl::Duration waited, absl::Time now);
  // Stops sending for a moment, so that a fault does not become a busy loop.
  void Rest(absl::Time now);

  void SetPaused(bool pause, absl::Time now);
  // Gives a state that has just been loaded its policy.
  void SetPolicy(Policy stored);
  void ChangePolicy(Policy changed, absl::Time now);
  void ResetHealth();
};

}  // namespace postern::policy
