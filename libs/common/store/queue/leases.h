#pragma once

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include <cstdint>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "libs/common/domain/events/subscription.h"
#include "libs/common/domain/ids.h"
#include "libs/common/domain/policy/right_of_way.h"
#include "libs/common/domain/wire/request.h"
#include "libs/common/platform/db/database.h"
#include "libs/common/store/entry_key.h"
#include "libs/common/store/queue/writer.h"
#include "postern/v1/endpoint.pb.h"

namespace postern::queue {

// A shorter queue is soon worked off in order.
inline constexpr int kCrowdedQueue = 256;

// An endpoint that has something for a sender.
struct Candidate {
  EndpointId id = 0;
  std::string tenant_key;
  // It has only the fields that its requests are made from.
  v1::Endpoint endpoint;
  std::string sealed_secrets;
  // If its state has another once it is locked, the URL is out of date.
  absl::Time moved_at;
  bool tenant_is_limited = false;
};

// Whether any endpoint may have something for a sender. It is cheap enough to
// poll.
absl::StatusOr<bool> AnyRunnable(db::Database& db);

struct Picked {
  std::vector<Candidate> candidates;
  // The tenant at which it had enough. It is empty if it met them all.
  std::string last_tenant;
  // Whether held endpoints were set aside, so that there may be more behind
  // them.
  bool set_aside = false;
};

// Picks endpoints that could fill a lease of `requests`, tenant by tenant from
// the one after `after_tenant`, and does not lock them. Held ones that it meets
// are set aside until their hold ends, so each is met only once.
absl::StatusOr<Picked> PickCandidates(db::Transaction& tx,
                                      std::string_view after_tenant,
                                      int requests,
                                      const policy::Tenants& skipped);

// Those of some endpoints that may be leased out of turn, each tenant's
// together. That leaves out pull endpoints, and held and rate-limited tenants.
db::Later<std::vector<Candidate>> AskCandidates(
    db::Transaction& tx, std::span<const EndpointId> endpoints);

// Those of some pull endpoints that have something for a listener.
absl::StatusOr<std::vector<EndpointId>> FindClaimable(
    db::Database& db, const std::set<EndpointId>& endpoints);

// How much of one endpoint's queue a lease may take, from which sequence on.
struct Quota {
  EndpointId endpoint = 0;
  int64_t head = 0;
  int count = 0;
  int bytes = 0;
  // Deliveries of other types are exhausted, however they came to be queued.
  events::TypeSet only_types;
  // For an all_tenants endpoint: those of its tenants that yield to the others.
  policy::Tenants yielding;
};

// Moves a quota's head to the least tried of the first ready entries. If a
// breaker's probe were simply the oldest, a few payloads that the receiver
// always rejects would keep it open.
absl::Status AimProbe(db::Transaction& tx, Quota& quota);

// Shortens a quota so that an entry which has failed is leased alone, and
// cannot take others down with it. Returns the database's clock.
absl::StatusOr<absl::Time> IsolateFailed(db::Transaction& tx, Quota& quota);

struct Lease {
  EntryKey key;
  wire::Webhook webhook;
  // The event has fields to redact.
  bool redacted = false;
  // The attempts before this one.
  int attempts = 0;
  // Other deliveries may be waiting for its outcome.
  bool awaited = false;
};

struct Leases {
  // Each endpoint's come together, in order of sequence. So they tend to end
  // together too, and a report locks few endpoints.
  std::vector<Lease> taken;
  // Holds the text that they point to.
  std::shared_ptr<const void> storage;
};

// Leases ready entries, for senders and listeners alike, up to `bytes` in all.
// The writer must have their endpoints' states, and is left to be flushed.
absl::StatusOr<Leases> TakeLeases(db::Transaction& tx, Writer& writer,
                                  std::span<const Quota> quotas, int64_t bytes,
                                  absl::Duration length);

// Makes leases end `length` from now, and returns those that were current.
// Their endpoints' states must be locked.
absl::StatusOr<std::set<EntryKey>> ExtendLeases(db::Transaction& tx,
                                                std::span<const EntryKey> keys,
                                                absl::Duration length);

}  // namespace postern::queue
