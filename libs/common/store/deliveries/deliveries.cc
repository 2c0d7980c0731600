#include "libs/common/store/deliveries/deliveries.h"

#include "libs/common/platform/status.h"
#include "libs/common/store/deliveries/keys.h"
#include "libs/common/store/deliveries/sql.h"

namespace postern::deliveries {

db::Later<std::map<EndpointId, int64_t>> AllocateSequences(
    db::Transaction& tx, const std::map<EndpointId, int64_t>& counts) {
  sql::SequenceAllocate::Wanted wanted;
  for (const auto& [endpoint, count] : counts)
    wanted.Add({.endpoint_id = endpoint, .count = count});
  return tx.Ask(sql::SequenceAllocate{.wanted = wanted},
                [counts](const auto& rows) {
                  std::map<EndpointId, int64_t> firsts;
                  for (const auto& row : rows)
                    firsts.emplace(row.endpoint_id,
                                   row.last - counts.at(row.endpoint_id) + 1);
                  return firsts;
                });
}

absl::Status EraseSequences(db::Transaction& tx,
                            std::span<const EndpointId> endpoints) {
  return tx.Execute(sql::SequenceErase{.endpoint_ids = endpoints});
}

void Insert(db::Transaction& tx, std::span<const NewDelivery> deliveries) {
  sql::DeliveryInsert::Deliveries batch;
  for (const NewDelivery& delivery : deliveries) {
    batch.Add({.endpoint_id = delivery.position.endpoint,
               .sequence = delivery.position.sequence,
               .event_id = delivery.position.event,
               .bare_payload = delivery.bare_payload,
               .event_id_as_id = delivery.event_id_as_id});
  }
  tx.Defer(sql::DeliveryInsert{.deliveries = batch});
}

void RecordFailures(db::Transaction& tx, std::span<const Outcome> failures) {
  if (failures.empty()) return;
  sql::AttemptInsert::Attempts batch;
  for (const Outcome& failure : failures) {
    const policy::Attempt& attempt = failure.attempt;
    batch.Add({.endpoint_id = failure.endpoint,
               .sequence = failure.sequence,
               .number = failure.attempts,
               .started_at = failure.started_at,
               .duration_ms = absl::ToInt64Milliseconds(attempt.duration),
               .status_code = attempt.status_code,
               .response = attempt.response,
               .response_headers = attempt.response_headers,
               .error = attempt.error,
               .refused = attempt.refused});
  }
  tx.Defer(sql::AttemptInsert{.attempts = batch});
}

void Settle(db::Transaction& tx, std::span<const Outcome> outcomes) {
  if (outcomes.empty()) return;
  sql::DeliverySettle::Deliveries batch;
  for (const Outcome& outcome : outcomes) {
    const policy::Attempt& attempt = outcome.attempt;
    batch.Add({.endpoint_id = outcome.endpoint,
               .sequence = outcome.sequence,
               .attempts = outcome.attempts,
               .started_at = outcome.started_at,
               .duration_ms = absl::ToInt64Milliseconds(attempt.duration),
               .status_code = attempt.status_code,
               .response = attempt.response,
               .response_headers = attempt.response_headers,
               .reason = outcome.reason,
               .redacted = outcome.redacted});
  }
  tx.Defer(sql::DeliverySettle{.deliveries = batch});
}

absl::Status Lock(db::Transaction& tx, std::span<const Position> positions) {
  return tx.Execute(
      sql::DeliveryLock{.deliveries = KeysAt<sql::DeliveryLock>(positions)});
}

absl::Status LockForBackfill(db::Transaction& tx, EndpointId endpoint) {
  return tx.Execute(sql::BackfillLock{.endpoint_id = endpoint});
}

absl::Status Reopen(db::Transaction& tx, std::span<const Position> positions) {
  return tx.Execute(sql::DeliveryReopen{
      .deliveries = KeysAt<sql::DeliveryReopen>(positions)});
}

absl::StatusOr<int> Erase(db::Transaction& tx,
                          std::span<const Position> positions) {
  ASSIGN_OR_RETURN(const auto erased,
                   tx.Query(sql::DeliveryErase{
                       .deliveries = KeysAt<sql::DeliveryErase>(positions)}));
  return erased.size();
}

absl::StatusOr<Pruned> Prune(db::Transaction& tx, const Chunk& chunk) {
  // No delivery is older than its event, so the walk can end at the cutoff.
  ASSIGN_OR_RETURN(const auto rows,
                   tx.Query(sql::DeliveryPrune{
                       .after_endpoint = chunk.after.number,
                       .after_event = chunk.after.event,
                       .before_event = EventId::FirstAt(chunk.cutoff),
                       .cutoff = chunk.cutoff,
                       .deletes = !chunk.dry_run,
                       .limit = chunk.size}));
  if (rows.empty()) return Pruned();
  return Pruned{
      rows[0].deleted, rows[0].more, {rows[0].event_id, rows[0].endpoint_id}};
}

}  // namespace postern::deliveries
