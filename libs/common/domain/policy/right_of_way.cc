#include "libs/common/domain/policy/right_of_way.h"

#include <algorithm>

namespace postern::policy {
namespace {

// Fewer in one lease means that the receiver sets the pace, and not Postern.
constexpr int kBulk = 8;
constexpr int kBulkClaim = 64;
constexpr int64_t kLargestBurst = 10'000;
// A tenant yields once it has been served this many more than the burst.
constexpr int64_t kLead = 1'000;
// A burst stays ahead this long after its last lease, which is longer than a
// round of leasing and reporting takes on a full machine.
constexpr absl::Duration kHold = absl::Seconds(1);
constexpr absl::Duration kLongestGap = absl::Seconds(2);
// A burst is remembered this long, so that short ones cannot spend all the
// credit.
constexpr absl::Duration kMemory = absl::Seconds(30);
// Each second of yielding takes this many to earn.
constexpr int kPrice = 5;

}  // namespace

void RightOfWay::OnLeased(const std::string& tenant, int deliveries,
                          absl::Time now) {
  if (deliveries < kBulk) return;
  const std::lock_guard lock(mutex_);
  Run& run = runs_[tenant];
  run.served += deliveries;
  Consider(run, now);
}

void RightOfWay::OnClaimed(const std::string& tenant, int events,
                           absl::Time now) {
  if (events < kBulkClaim) return;
  const std::lock_guard lock(mutex_);
  const auto [run, fresh] = runs_.try_emplace(tenant);
  run->second.last_seen = now;
  if (fresh) Consider(run->second, now);
}

void RightOfWay::Consider(Run& run, absl::Time now) {
  run.last_seen = now;
  const auto leads = [&](const auto& other) {
    return other.second.served >= run.served + kLead;
  };
  if (run.served <= kLargestBurst && std::ranges::any_of(runs_, leads) &&
      Afford(now + kHold, now))
    run.ahead_until = now + kHold;
}

Tenants RightOfWay::Yielding(absl::Time now) {
  const std::lock_guard lock(mutex_);
  std::erase_if(runs_, [&](const auto& item) {
    const Run& run = item.second;
    return std::max(run.last_seen + kLongestGap, run.ahead_until + kMemory) <
           now;
  });
  int64_t burst = -1;
  for (const auto& [tenant, run] : runs_) {
    if (run.ahead_until > now) burst = std::max(burst, run.served);
  }
  Tenants yielding;
  for (auto& [tenant, run] : runs_) {
    if (burst < 0 || run.served < burst + kLead) continue;
    yielding.insert(tenant);
    // Its run goes on, although it is no longer served in bulk.
    run.last_seen = now;
  }
  return yielding;
}

bool RightOfWay::Afford(absl::Time end, absl::Time now) {
  const absl::Duration more = end - std::clamp(paid_until_, now, end);
  const absl::Time repaid_at = std::max(repaid_at_, now) + kPrice * more;
  // Credit is earned while it is spent, too.
  if (repaid_at > now + (kPrice - 1) * kLongestYield) return false;
  repaid_at_ = repaid_at;
  paid_until_ = end;
  return true;
}

}  // namespace postern::policy
