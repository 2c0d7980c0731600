#include "libs/common/store/outbox/dead_letters.h"

#include <span>
#include <string>

#include "libs/common/domain/events/system_event.h"
#include "libs/common/domain/events/types.h"
#include "libs/common/domain/tenant.h"
#include "libs/common/platform/proto_time.h"
#include "libs/common/platform/status.h"
#include "libs/common/store/event_log/findings.h"
#include "libs/common/store/event_log/insert.h"
#include "libs/common/store/outbox/ordering.h"
#include "libs/common/store/outbox/sql.h"

namespace postern::outbox {
namespace {

events::SystemEvent NewsOf(const Refusal& letter) {
  return {"postern.event.dead_lettered",
          letter.tenant_key,
          {{"event_id", letter.id.ToString()},
           {"type", letter.type},
           {"error", letter.error}}};
}

}  // namespace

absl::StatusOr<bool> MakeDeadLetter(db::Transaction& tx,
                                    const events::Summary& event,
                                    int64_t claim_token,
                                    std::string_view error) {
  const OrderingGroups group(std::span(&event, 1));
  group.Lock(tx);
  ASSIGN_OR_RETURN(
      const auto dead,
      tx.Query(sql::DeadLetterCreate{
          .error = error, .event_id = event.id, .token = claim_token}));
  if (dead.empty()) return false;
  group.Advance(tx);
  if (events::IsSystemType(event.type)) return true;

  const events::SystemEvent news =
      NewsOf({event.id, event.tenant_key, event.type, std::string(error)});
  RETURN_IF_ERROR(event_log::Announce(tx, {&news, 1}));
  return true;
}

absl::Status AddDeadLetters(db::Transaction& tx,
                            std::span<const Refusal> refusals) {
  sql::DeadLetterAdd::Letters letters;
  std::vector<events::SystemEvent> news;
  for (const Refusal& refusal : refusals) {
    letters.Add({.environment = EnvironmentOf(refusal.tenant_key),
                 .event_id = refusal.id,
                 .error = refusal.error});
    news.push_back(NewsOf(refusal));
  }
  RETURN_IF_ERROR(tx.Execute(sql::DeadLetterAdd{.letters = letters}));
  return event_log::Announce(tx, news);
}

absl::StatusOr<std::vector<v1::DeadLetter>> ListDeadLetters(
    db::Transaction& tx, std::string_view environment, const EventId& after,
    int limit) {
  ASSIGN_OR_RETURN(
      const auto rows,
      tx.Query(sql::DeadLetterList{
          .after = after, .environment = environment, .limit = limit}));
  return rows.Map([](const auto& row) {
    v1::DeadLetter letter;
    letter.set_event_id(row.event_id.ToString());
    letter.set_type(std::string(row.type));
    letter.set_tenant(std::string(row.tenant));
    letter.set_last_error(std::string(row.last_error));
    letter.set_attempts(row.attempts);
    letter.set_allocated_dead_at(NewTimestamp(row.dead_at));
    return letter;
  });
}

absl::StatusOr<bool> RequeueDeadLetter(db::Transaction& tx,
                                       std::string_view environment,
                                       const EventId& id) {
  ASSIGN_OR_RETURN(const auto requeued,
                   tx.Query(sql::DeadLetterRequeue{.environment = environment,
                                                   .event_id = id}));
  if (requeued.empty()) return false;
  RETURN_IF_ERROR(event_log::ClearViolation(tx, id));
  if (requeued[0].type != events::kInvalidRowType) return true;
  return absl::FailedPreconditionError(
      "event_id: it keeps a source's row that is no valid event; emit a "
      "mended one, and discard this");
}

absl::StatusOr<int64_t> CountDeadLetters(db::Transaction& tx) {
  return tx.QueryValue(sql::DeadLetterCount{});
}

}  // namespace postern::outbox
