#include "libs/common/store/outbox/claimer.h"

#include <absl/random/random.h>
#include <absl/time/time.h>

#include <algorithm>
#include <set>
#include <utility>

#include "libs/common/domain/policy/policy.h"
#include "libs/common/platform/status.h"
#include "libs/common/store/outbox/dead_letters.h"
#include "libs/common/store/outbox/sql.h"

namespace postern::outbox {
namespace {

// The least that a tenant gets of a batch. Each tenant in a batch costs every
// later step about as much as one more event does, so shares of one would halve
// the speed when thousands of tenants are waiting.
constexpr int kMinShare = 32;
// What a tenant that yields gets of a batch, and each of what falls due.
constexpr int kTrickle = 16;
constexpr int kMostDueAtOnce = 2'000;
constexpr int kMostDueTenants = 1'000;

constexpr absl::Duration kLongestRetry = absl::Minutes(5);

}  // namespace

Claim Claim::Extract(const std::string& tenant_key, size_t most) {
  Claim part{.token = token};
  auto theirs = by_tenant.extract(tenant_key);
  if (theirs.empty()) return part;
  theirs.mapped().resize(std::min(most, theirs.mapped().size()));
  part.events = theirs.mapped();
  part.by_tenant.insert(std::move(theirs));
  const std::set moved(part.events.begin(), part.events.end());
  std::erase_if(events, [&](const EventId& id) { return moved.contains(id); });
  return part;
}

absl::StatusOr<Claim> Claimer::Take(int limit, const Restraint& restraint) {
  const std::lock_guard lock(taking_);
  if (found_none_) {
    ASSIGN_OR_RETURN(
        const auto peeked,
        db_.Poll(sql::OutboxPeek{.low_water = low_water_.position()}));
    if (!peeked[0].has_work) return Claim();
  }
  const bool from_first = last_tenant_.empty();
  ASSIGN_OR_RETURN(Claim claim, TakeNext(limit, restraint));
  if (claim.events.empty() && (!from_first || claim.more)) {
    ASSIGN_OR_RETURN(claim, TakeNext(limit, restraint));
  }
  found_none_ = claim.events.empty();
  claim.more = claim.more || !from_first;
  return claim;
}

// Claims from the tenants after `last_tenant_`, in one round trip.
absl::StatusOr<Claim> Claimer::TakeNext(int limit, const Restraint& restraint) {
  // The oldest are likely those of a tenant that yields.
  const int most_due = restraint.yielding.empty() ? kMostDueAtOnce : kTrickle;
  Claim claim{.token = RandomId()};
  db::Later<db::Rows<sql::OutboxMakeDue::Row>> made_due;
  db::Later<db::Rows<sql::OutboxClaim::Row>> claimed;
  const auto take = [&](db::Transaction& tx) {
    if (more_are_due_) RETURN_IF_ERROR(MakeDueByTenant(tx));
    made_due = tx.Ask(sql::OutboxMakeDue{.limit = most_due});
    claimed =
        tx.Ask(sql::OutboxClaim{.after_tenant = std::exchange(last_tenant_, ""),
                                .limit = limit,
                                .low_water = low_water_.position(),
                                .min_share = kMinShare,
                                .reclaim_after = settings_.reclaim_after,
                                .skipped = restraint.skipped,
                                .token = claim.token,
                                .trickle = kTrickle,
                                .yielding = restraint.yielding});
    return absl::OkStatus();
  };
  // If a database crash undoes a claim, the claim has merely ended early.
  const absl::Status status = db_.Transact(take, {.durable = false});
  // In both cases, it is not known which events have been made due.
  if (!status.ok() || more_are_due_) low_water_.Lower(0);
  RETURN_IF_ERROR(status);

  ASSIGN_OR_RETURN(const auto due, made_due());
  more_are_due_ = due[0].count == most_due;
  // If they lie below where this claim searched, they are left for the next.
  if (due[0].lowest) claim.more = low_water_.Lower(*due[0].lowest);

  ASSIGN_OR_RETURN(const auto rows, claimed());
  for (const auto& row : rows) {
    claim.events.push_back(row.event_id);
    std::vector<EventId>& of_tenant =
        claim.by_tenant[std::string(row.tenant_key)];
    of_tenant.push_back(row.event_id);
    if (std::ssize(of_tenant) == row.share) claim.more = true;
  }
  if (!rows.empty()) {
    const int64_t last = rows.back().position;
    low_water_.OnClaimed(last);
    const int64_t before = highest_position_.value_or(last);
    highest_position_ = std::max(before, last);
    claim.emitted = std::max<int64_t>(last - before, std::ssize(rows));
  }
  if (std::ssize(rows) == limit) {
    // A tenant whose share was cut short begins the next claim. It might
    // otherwise be the same one in every round.
    auto last = claim.by_tenant.rbegin();
    if (claim.by_tenant.size() > 1 && std::ssize(last->second) < rows[0].share)
      ++last;
    last_tenant_ = last->first;
    claim.more = true;
  }
  return claim;
}

// The oldest go first. If more are due than one batch takes, they may all be
// one tenant's, so each tenant then gets a share too.
absl::Status Claimer::MakeDueByTenant(db::Transaction& tx) {
  ASSIGN_OR_RETURN(const auto last, tx.Query(sql::OutboxMakeDueByTenant{
                                        .after_tenant = last_due_tenant_,
                                        .share = kTrickle,
                                        .tenants = kMostDueTenants}));
  last_due_tenant_ = last.empty() ? "" : last[0].tenant_key;
  return absl::OkStatus();
}

absl::Status Claimer::Release(const Claim& claim) {
  return db_.Execute(
      sql::OutboxRelease{.event_ids = claim.events, .token = claim.token});
}

absl::Status Claimer::Postpone(const Claim& claim, std::string_view error) {
  return db_.Execute(sql::OutboxPostpone{.delay = kPostponement,
                                         .error = error,
                                         .event_ids = claim.events,
                                         .token = claim.token});
}

absl::StatusOr<bool> Claimer::Fail(const Claim& claim, EventId event,
                                   std::string_view error) {
  return db_.Transact([&](db::Transaction& tx) -> absl::StatusOr<bool> {
    ASSIGN_OR_RETURN(const auto rows,
                     tx.Query(sql::OutboxRead{.event_id = event}));
    if (rows.empty()) return false;
    const auto& row = rows[0];
    const int attempts = row.attempts + 1;
    if (attempts >= settings_.event_max_attempts) {
      return MakeDeadLetter(tx,
                            {.id = event,
                             .tenant_key = std::string(row.tenant_key),
                             .ordering_key = std::string(row.ordering_key),
                             .type = std::string(row.type)},
                            claim.token, error);
    }

    absl::InsecureBitGen random;
    const policy::RetryPolicy backoff{
        settings_.event_retry_delay,
        std::max(settings_.event_retry_delay, kLongestRetry)};
    RETURN_IF_ERROR(tx.Execute(sql::OutboxDefer{
        .delay = policy::RetryDelay(backoff, attempts, {}, random),
        .error = error,
        .event_id = event,
        .token = claim.token}));
    return false;
  });
}

}  // namespace postern::outbox
