#pragma once

#include <absl/status/statusor.h>

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "libs/common/domain/ids.h"
#include "libs/common/domain/kinds/kinds.h"
#include "libs/common/domain/policy/endpoint_state.h"
#include "libs/common/domain/policy/policy.h"
#include "libs/common/platform/db/database.h"
#include "postern/v1/endpoint.pb.h"

// Each endpoint's state is one row of the table `lanes`. Whoever changes an
// endpoint's queue holds that row's lock.

namespace postern::queue {

using States = std::map<EndpointId, policy::EndpointState>;

// Locks and loads states. `endpoints` may repeat, and unknown ones are left
// out.
absl::StatusOr<States> LockStates(db::Transaction& tx,
                                  const policy::Policy& defaults,
                                  std::span<const EndpointId> endpoints,
                                  db::IfLocked if_locked = db::IfLocked::kWait);

// LockStates, for endpoints that are sorted and distinct.
db::Later<States> AskToLockStates(db::Transaction& tx,
                                  const policy::Policy& defaults,
                                  std::span<const EndpointId> sorted,
                                  db::IfLocked if_locked = db::IfLocked::kWait);

// Stores locked states, all but what ConfigureState sets.
void StoreStates(db::Transaction& tx, const States& states);

// Makes a new endpoint's state, or gives a locked one the endpoint's policy and
// whether it is critical.
absl::Status ConfigureState(db::Transaction& tx, EndpointId endpoint,
                            std::string_view tenant_key,
                            const v1::Endpoint& settings);

absl::Status EraseStates(db::Transaction& tx,
                         std::span<const EndpointId> endpoints);

// Those of `endpoints` that have failed since their last success. It locks
// nothing.
absl::StatusOr<std::vector<EndpointId>> FindFailing(
    db::Transaction& tx, std::span<const EndpointId> endpoints);

// Starts `give_up_after` afresh for the failing endpoints in a scope.
absl::Status RestartFailingTime(db::Transaction& tx, std::string_view scope);

// Makes an endpoint's first 1,000 retries due now. Its state must be locked.
absl::Status HastenRetries(db::Transaction& tx, EndpointId endpoint);

// Converts a row that has the columns of state_columns.inc.sql.
policy::EndpointState ToState(const auto& row, const policy::Policy& defaults) {
  policy::EndpointState state{
      .endpoint = row.endpoint_id,
      .tenant_key = std::string(row.tenant_key),
      .kind = row.kind,
      .paused = row.paused,
      .deleted = row.deleted,
      .critical = row.critical,
      .owed = row.owed,
      .ready = row.ready,
      .in_flight = row.in_flight,
      .bytes_in_flight = row.bytes_in_flight,
      .head = row.head,
      .window = row.allowance,
      .rate_clock = row.rate_clock,
      .resting_until = row.held_until,
      .moved_at = row.moved_at,
      .health = {.consecutive_failures = row.consecutive_failures,
                 .failing_since = row.failing_since,
                 .circuit_opened_at = row.circuit_opened_at,
                 .circuit_closes_at = row.circuit_closes_at,
                 .last_success_at = row.last_success_at,
                 .last_error = std::string(row.last_error),
                 .gone = row.gone}};
  v1::DeliveryPolicy overrides;
  overrides.ParseFromString(row.policy);
  state.SetPolicy(kinds::PolicyOf(row.kind, defaults, overrides));
  return state;
}

}  // namespace postern::queue
