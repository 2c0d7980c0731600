#pragma once

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include <map>
#include <span>
#include <string>
#include <vector>

#include "libs/common/domain/policy/endpoint_state.h"
#include "libs/common/domain/policy/right_of_way.h"
#include "libs/common/platform/db/database.h"
#include "libs/common/store/queue/leases.h"
#include "libs/common/store/queue/states.h"
#include "libs/common/store/tenants/rates.h"

namespace postern::dispatcher {

// Divides one lease among tenants, and then among each one's endpoints.
// `right_of_way` must outlive it.
class Sharing {
 public:
  explicit Sharing(policy::RightOfWay& right_of_way);

  const policy::Tenants& yielding() const { return yielding_; }

  // Locks the rate limits of the candidates' tenants. One whose limit another
  // lease has locked gets nothing.
  absl::Status Limit(db::Transaction& tx,
                     std::span<const queue::Candidate> candidates);

  // `states` has each tenant's endpoints together.
  std::vector<queue::Quota> Divide(
      std::span<const policy::EndpointState* const> states, int requests,
      absl::Time now) const;

  // Counts what was leased against the tenants. `states` is left to be stored.
  absl::Status Charge(db::Transaction& tx, const queue::Leases& leases,
                      queue::States& states);

 private:
  policy::RightOfWay& right_of_way_;
  const policy::Tenants yielding_;
  tenants::Rates rates_;
  // Those tenants' endpoints. The one that has waited longest comes first.
  std::vector<EndpointId> limited_endpoints_;
  // The most that a tenant may get, for those that yield or have a limit.
  std::map<std::string, int64_t> caps_;
};

}  // namespace postern::dispatcher
