#include "libs/common/store/monitoring/heartbeats.h"

#include "libs/common/platform/status.h"
#include "libs/common/store/monitoring/sql.h"

namespace postern::monitoring {
namespace {

constexpr absl::Duration kInterval = absl::Seconds(5);

absl::Status Record(db::Database& db, settings::Role role,
                    std::string_view fault = "") {
  const std::string_view service = settings::RoleName(role);
  return db.Transact(
      [&](db::Transaction& tx) {
        RETURN_IF_ERROR(tx.Execute(sql::HeartbeatRecord{.service = service}));
        if (fault.empty()) return absl::OkStatus();
        return tx.Execute(sql::FaultRecord{.fault = fault, .service = service});
      },
      {.durable = false});
}

}  // namespace

loop::Loop Heartbeat(db::Database& db, settings::Role role) {
  return {"heartbeat",
          {kInterval, kInterval},
          [&db, role]() -> absl::StatusOr<loop::Progress> {
            RETURN_IF_ERROR(Record(db, role, db.TakeFault()));
            return loop::Progress::kDone;
          }};
}

void RemoteHeartbeat::Beat() {
  const auto now = std::chrono::steady_clock::now();
  auto next = next_.load();
  if (now < next || !next_.compare_exchange_strong(
                        next, now + absl::ToChronoSeconds(kInterval)))
    return;
  // The caller's own work will meet the same error, and report it.
  Record(db_, role_).IgnoreError();
}

absl::StatusOr<absl::Time> LastHeartbeat(db::Transaction& tx,
                                         settings::Role role) {
  ASSIGN_OR_RETURN(
      const auto rows,
      tx.Query(sql::HeartbeatRead{.service = settings::RoleName(role)}));
  return rows.empty() ? absl::InfinitePast() : rows[0].seen_at;
}

}  // namespace postern::monitoring
