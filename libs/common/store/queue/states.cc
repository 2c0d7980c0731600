#include "libs/common/store/queue/states.h"

#include <absl/time/time.h>

#include <algorithm>

#include "libs/common/domain/policy/health.h"
#include "libs/common/platform/status.h"
#include "libs/common/store/queue/sql.h"

namespace postern::queue {

absl::StatusOr<States> LockStates(db::Transaction& tx,
                                  const policy::Policy& defaults,
                                  std::span<const EndpointId> endpoints,
                                  db::IfLocked if_locked) {
  // Everyone locks in the same order, so nobody deadlocks.
  std::vector<EndpointId> ids(endpoints.begin(), endpoints.end());
  std::ranges::sort(ids);
  ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
  return AskToLockStates(tx, defaults, ids, if_locked)();
}

db::Later<States> AskToLockStates(db::Transaction& tx,
                                  const policy::Policy& defaults,
                                  std::span<const EndpointId> sorted,
                                  db::IfLocked if_locked) {
  const auto load = [&defaults](const auto& rows) {
    States states;
    for (const auto& row : rows)
      states.emplace(row.endpoint_id, ToState(row, defaults));
    return states;
  };
  return if_locked == db::IfLocked::kWait
             ? tx.Ask(sql::StateLock{.endpoint_ids = sorted}, load)
             : tx.Ask(sql::StateTryLock{.endpoint_ids = sorted}, load);
}

void StoreStates(db::Transaction& tx, const States& states) {
  if (states.empty()) return;
  sql::StateStore::States batch;
  for (const auto& [id, state] : states) {
    const policy::Health& health = state.health;
    batch.Add({.id = id,
               .paused = state.paused,
               .deleted = state.deleted,
               .owed = state.owed,
               .ready = state.ready,
               .in_flight = state.in_flight,
               .head = state.head,
               .allowance = state.window,
               .rate_clock = state.rate_clock,
               .held_until = state.resting_until,
               .run_at = state.RunAt(),
               .consecutive_failures = health.consecutive_failures,
               .failing_since = health.failing_since,
               .circuit_opened_at = health.circuit_opened_at,
               .circuit_closes_at = health.circuit_closes_at,
               .last_success_at = health.last_success_at,
               .last_error = health.last_error,
               .gone = health.gone,
               .bytes_in_flight = state.bytes_in_flight,
               .moved_at = state.moved_at});
  }
  tx.Defer(sql::StateStore{.states = batch});
}

absl::Status ConfigureState(db::Transaction& tx, EndpointId endpoint,
                            std::string_view tenant_key,
                            const v1::Endpoint& settings) {
  const int kind = settings.kind();
  const v1::DeliveryPolicy& overrides = settings.policy();
  // The sweeper's query cannot read a policy, so it gets a copy of
  // `give_up_after` if the kind or the endpoint sets that.
  const absl::Duration give_up_after =
      kinds::PolicyOf(kind, {.give_up_after = absl::InfiniteDuration()},
                      overrides)
          .give_up_after;
  return tx.Execute(sql::StateConfigure{
      .allowance = policy::kFirstWindow,
      .critical = settings.critical(),
      .endpoint_id = endpoint,
      .give_up_after = give_up_after,
      .give_up_after_is_set = give_up_after != absl::InfiniteDuration(),
      .kind = kind,
      .policy = overrides.SerializeAsString(),
      .tenant_key = tenant_key});
}

absl::Status EraseStates(db::Transaction& tx,
                         std::span<const EndpointId> endpoints) {
  return tx.Execute(sql::StateErase{.endpoint_ids = endpoints});
}

absl::StatusOr<std::vector<EndpointId>> FindFailing(
    db::Transaction& tx, std::span<const EndpointId> endpoints) {
  return tx.QueryColumn(sql::StateFindFailing{.endpoint_ids = endpoints});
}

absl::Status RestartFailingTime(db::Transaction& tx, std::string_view scope) {
  return tx.Execute(sql::StateRestartFailing{.scope = scope});
}

absl::Status HastenRetries(db::Transaction& tx, EndpointId endpoint) {
  return tx.Execute(sql::QueueHasten{.endpoint_id = endpoint, .limit = 1'000});
}

}  // namespace postern::queue
