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
constexpr int kMinShare = 16;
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
    ASSIGN_OR_RETURN(const auto peeked, db_.Poll<sql::OutboxPeek>());
    if (!peeked[0].has_work) return Claim();
  }
  // If a database crash undoes a claim, the claim has merely ended early.
  return db_.Transact(
      [&](db::Transaction& tx) { return TakeIn(tx, limit, restraint); },
      {.durable = false});
}

// The oldest go first. If more are due than one batch takes, they may all be
// one tenant's, so each tenant then gets a share too.
absl::Status Claimer::MakeDue(db::Transaction& tx, int limit) {
  ASSIGN_OR_RETURN(const int64_t made,
                   tx.QueryValue(sql::OutboxMakeDue{.limit = limit}));
  if (made < limit) return absl::OkStatus();
  ASSIGN_OR_RETURN(const auto last, tx.Query(sql::OutboxMakeDueByTenant{
                                        .after_tenant = last_due_tenant_,
                                        .share = kMinShare,
                                        .tenants = kMostDueTenants}));
  last_due_tenant_ = last.empty() ? "" : last[0].tenant_key;
  return absl::OkStatus();
}

absl::StatusOr<Claim> Claimer::TakeIn(db::Transaction& tx, int limit,
                                      const Restraint& restraint) {
  // The oldest are likely those of a tenant that yields.
  RETURN_IF_ERROR(
      MakeDue(tx, restraint.yielding.empty() ? kMostDueAtOnce : kMinShare));
  Claim claim{.token = RandomId()};
  std::string after;
  // If there is nothing after the last tenant, it starts again from the first.
  do {
    after = std::exchange(last_tenant_, "");
    ASSIGN_OR_RETURN(
        const auto rows,
        tx.Query(sql::OutboxClaim{.after_tenant = after,
                                  .limit = limit,
                                  .min_share = kMinShare,
                                  .reclaim_after = settings_.reclaim_after,
                                  .skipped = restraint.skipped,
                                  .token = claim.token,
                                  .yielding = restraint.yielding}));
    for (const auto& row : rows) {
      claim.events.push_back(row.event_id);
      std::vector<EventId>& of_tenant =
          claim.by_tenant[std::string(row.tenant_key)];
      of_tenant.push_back(row.event_id);
      if (std::ssize(of_tenant) == row.share) claim.more = true;
    }
    if (std::ssize(rows) == limit)
      last_tenant_ = claim.by_tenant.rbegin()->first;
  } while (claim.events.empty() && !after.empty());
  found_none_ = claim.events.empty();
  if (!after.empty() || !last_tenant_.empty()) claim.more = true;
  return claim;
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
