#include "services/dispatcher/sharing.h"

#include <absl/time/clock.h>

#include <algorithm>
#include <set>
#include <string_view>

#include "libs/common/domain/policy/shares.h"
#include "libs/common/domain/tenant.h"
#include "libs/common/platform/status.h"

namespace postern::dispatcher {
namespace {

// A tenant that yields gets this many requests in each of its turns.
constexpr int kTrickle = 32;

policy::Tenants OfEnvironment(policy::Tenants tenants,
                              std::string_view environment) {
  std::erase_if(tenants, [&](const std::string& tenant) {
    return EnvironmentOf(tenant) != environment;
  });
  return tenants;
}

// How many deliveries were leased for each tenant that is still behind.
std::map<std::string, int> CountBehind(const queue::States& states,
                                       const queue::Leases& leases) {
  std::map<std::string_view, int64_t> backlogs;
  for (const auto& [id, state] : states)
    backlogs[state.tenant_key] += state.ready;
  std::map<std::string, int> counts;
  for (const queue::Lease& lease : leases.taken) {
    const std::string& owner = states.at(lease.key.endpoint).tenant_key;
    if (backlogs[owner] >= queue::kCrowdedQueue)
      ++counts[TenantKey(EnvironmentOf(owner), lease.webhook.tenant)];
  }
  return counts;
}

}  // namespace

Sharing::Sharing(policy::RightOfWay& right_of_way)
    : right_of_way_(right_of_way),
      yielding_(right_of_way.Yielding(absl::Now())) {
  for (const std::string& tenant : yielding_) caps_[tenant] = kTrickle;
}

absl::Status Sharing::Limit(db::Transaction& tx,
                            std::span<const queue::Candidate> candidates) {
  std::set<std::string> limited;
  for (const queue::Candidate& candidate : candidates) {
    if (!candidate.tenant_is_limited) continue;
    limited.insert(candidate.tenant_key);
    limited_endpoints_.push_back(candidate.id);
  }
  ASSIGN_OR_RETURN(rates_, tenants::TryLockRates(tx, limited));
  for (const std::string& tenant : limited) {
    const auto rate = rates_.find(tenant);
    const int64_t room = rate == rates_.end() ? 0 : rate->second.Room(tx.now());
    int64_t& cap = caps_.try_emplace(tenant, room).first->second;
    cap = std::min(cap, room);
  }
  return absl::OkStatus();
}

std::vector<queue::Quota> Sharing::Divide(
    std::span<const policy::EndpointState* const> states, int requests,
    absl::Time now) const {
  std::vector<std::vector<int>> rooms;
  std::vector<int> wants;
  for (size_t i = 0; i < states.size(); ++i) {
    const std::string& tenant = states[i]->tenant_key;
    if (i == 0 || tenant != states[i - 1]->tenant_key) {
      rooms.emplace_back();
      wants.push_back(0);
    }
    wants.back() += rooms.back().emplace_back(states[i]->Room(now));
    if (const auto cap = caps_.find(tenant); cap != caps_.end())
      wants.back() = std::min(wants.back(), static_cast<int>(cap->second));
  }
  const std::vector<int> shares = policy::FairShares(wants, requests);

  std::vector<queue::Quota> quotas;
  for (size_t tenant = 0, next = 0; tenant < rooms.size(); ++tenant) {
    for (const int count : policy::FairShares(rooms[tenant], shares[tenant])) {
      const policy::EndpointState& state = *states[next++];
      if (count == 0) continue;
      quotas.push_back({state.endpoint, state.head, count,
                        policy::kEnoughBytesInFlight - state.bytes_in_flight});
      if (state.ServesAllTenants())
        quotas.back().yielding = OfEnvironment(yielding_, state.tenant_key);
    }
  }
  return quotas;
}

absl::Status Sharing::Charge(db::Transaction& tx, const queue::Leases& leases,
                             queue::States& states) {
  for (const auto& [tenant, count] : CountBehind(states, leases))
    right_of_way_.OnLeased(tenant, count, absl::Now());
  if (rates_.empty()) return absl::OkStatus();
  std::set<EndpointId> served;
  for (const queue::Lease& lease : leases.taken) {
    const auto rate = rates_.find(states.at(lease.key.endpoint).tenant_key);
    if (rate == rates_.end()) continue;
    rate->second.clock = rate->second.After(tx.now());
    served.insert(lease.key.endpoint);
  }
  // No lease need look at a tenant's endpoints until it has room again. They
  // keep their order, but for those that have had their turn.
  std::vector<EndpointId> order = limited_endpoints_;
  std::erase_if(order, [&](EndpointId id) { return served.contains(id); });
  order.insert(order.end(), served.begin(), served.end());
  absl::Duration place;
  for (const EndpointId id : order) {
    const auto state = states.find(id);
    if (state == states.end()) continue;
    const auto rate = rates_.find(state->second.tenant_key);
    if (rate == rates_.end() || rate->second.clock <= tx.now()) continue;
    place += absl::Microseconds(1);
    state->second.rate_clock =
        std::max(state->second.rate_clock, rate->second.clock + place);
  }
  return tenants::StoreRates(tx, rates_);
}

}  // namespace postern::dispatcher
