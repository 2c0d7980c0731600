#pragma once

#include <absl/status/statusor.h>

#include <atomic>
#include <chrono>
#include <cstdint>
#include <list>
#include <map>
#include <mutex>
#include <string>

#include "libs/common/platform/db/database.h"
#include "libs/common/platform/loop/loop.h"
#include "libs/common/platform/metrics/metrics.h"
#include "libs/common/platform/settings/settings.h"
#include "libs/common/store/outbox/claimer.h"
#include "postern/internal/v1/fan_out.grpc.pb.h"
#include "postern/v1/relay.pb.h"

namespace postern::relay {

// Moves events from the outbox to the dispatcher. Thread-safe; the
// arguments must outlive it.
class Relay {
 public:
  using Dispatcher = internal::v1::FanOutService::Stub;

  Relay(db::Database& db, const settings::Settings& settings,
        Dispatcher& dispatcher);

  // What a step does with events that have hundreds of deliveries each.
  enum class Wide : uint8_t { kInTurn, kSetAside };

  // Relays one batch, once its time has come. Only one thread may call it.
  absl::StatusOr<loop::Progress> Step(Wide wide);

  // Relays some of one tenant's events that a step has set aside. It is for a
  // thread of its own, so that no other tenant's events wait for them.
  absl::StatusOr<loop::Progress> StepWide();
  bool HasWide();
  // Gives back what is still set aside, once no step runs any more.
  void ReleaseWide();

  outbox::LowWater& low_water() { return outbox_.low_water(); }

  // Serves RelayService. It relays batches until the limit is reached or no
  // event is left.
  absl::StatusOr<v1::RunPassResponse> RunPass(
      const v1::RunPassRequest& request);

 private:
  absl::StatusOr<loop::Progress> RelayClaim(outbox::Claim claim, Wide wide,
                                            v1::RunPassResponse& tally);
  absl::StatusOr<loop::Progress> Dispatch(outbox::Claim claim, Wide wide,
                                          v1::RunPassResponse& tally);
  absl::StatusOr<loop::Progress> DispatchApart(const outbox::Claim& claim,
                                               Wide wide,
                                               v1::RunPassResponse& tally);
  absl::Status PostponeStuck(outbox::Claim& claim);
  outbox::Restraint Restraint();
  absl::StatusOr<internal::v1::FanOutResponse> FanOut(
      const outbox::Claim& claim, Wide wide);

  const settings::Settings& settings_;
  Dispatcher& dispatcher_;
  outbox::Claimer outbox_;
  prometheus::Counter& relayed_;
  prometheus::Counter& failed_;
  prometheus::Counter& dead_lettered_;
  std::chrono::steady_clock::time_point next_step_;

  // A tenant whose fan-out has lately met a lock.
  struct Stuck {
    std::chrono::steady_clock::time_point until;
    std::string error;
  };
  std::mutex mutex_;
  std::map<std::string, Stuck> stuck_;
  // As the dispatcher last named them.
  policy::Tenants yielding_;
  // Each is one tenant's. It stays here while it is being relayed.
  std::list<outbox::Claim> wide_;

  // StepWide holds this while it relays, and lets a step that waits for it in.
  std::mutex wide_turn_;
  std::atomic<bool> wide_must_wait_ = false;
};

// Logs the backlog, as a warning if it is large or old.
absl::StatusOr<loop::Progress> LogBacklog(db::Database& db,
                                          const settings::Settings& settings);

}  // namespace postern::relay
