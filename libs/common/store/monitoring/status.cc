#include "libs/common/store/monitoring/status.h"

#include <absl/time/clock.h>
#include <absl/time/time.h>

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "libs/common/domain/ids.h"
#include "libs/common/platform/duration.h"
#include "libs/common/platform/proto_time.h"
#include "libs/common/platform/status.h"
#include "libs/common/store/age.h"
#include "libs/common/store/audit_log/chains.h"
#include "libs/common/store/audit_log/outbox.h"
#include "libs/common/store/holds/holds.h"
#include "libs/common/store/migrations/guest.h"
#include "libs/common/store/monitoring/heartbeats.h"
#include "libs/common/store/monitoring/sql.h"
#include "libs/common/store/outbox/dead_letters.h"
#include "libs/common/store/outbox/outbox.h"
#include "libs/common/store/queue/measure.h"
#include "libs/common/store/sources/listing.h"

namespace postern::monitoring {
namespace {

using Status = v1::InstallationStatus;

// Work normally waits for milliseconds. This outlasts a restart and a claim.
constexpr absl::Duration kLate = absl::Minutes(5);

// Receivers commonly refuse a signature whose time is five minutes off.
constexpr absl::Duration kClockTolerance = absl::Minutes(1);

struct Consequence {
  settings::Role role;
  std::string_view without_it;
};

constexpr auto kConsequences = std::to_array<Consequence>({
    {settings::Role::kRelay, "Events stay in the outbox."},
    {settings::Role::kDispatcher,
     "Nothing is fanned out or sent, and senders cannot be seen."},
    {settings::Role::kSender, "Deliveries are written but not sent."},
    {settings::Role::kSweeper, "Nothing is retried, rescued or pruned."},
    {settings::Role::kAdmin, "Endpoints and keys cannot be managed."},
});

// After an outage, no service could have been seen yet.
absl::Status LookForServices(db::Transaction& tx, bool after_outage,
                             Status& status) {
  for (const auto& [role, without_it] : kConsequences) {
    ASSIGN_OR_RETURN(const absl::Time seen, LastHeartbeat(tx, role));
    Status::Sighting& service = *status.add_services();
    service.set_service(std::string(settings::RoleName(role)));
    service.set_allocated_last_seen_at(NewTimestamp(seen));
    service.set_missing(!after_outage && tx.now() - seen > kMissingAfter);
    if (service.missing()) {
      status.add_problems(
          fmt::format("The {} is missing. {}", service.service(), without_it));
    }
  }
  return absl::OkStatus();
}

absl::Status CountTroubles(db::Transaction& tx, const queue::Survey& queue,
                           Status& status) {
  ASSIGN_OR_RETURN(const int64_t dead_letters, outbox::CountDeadLetters(tx));
  ASSIGN_OR_RETURN(const int64_t holds, holds::Count(tx));
  ASSIGN_OR_RETURN(const int64_t broken_chains,
                   audit_log::CountBrokenChains(tx));
  ASSIGN_OR_RETURN(const std::optional<absl::Time> oldest_snapshot,
                   tx.QueryValue(sql::SnapshotFindOldest{}));
  ASSIGN_OR_RETURN(const std::optional<absl::Time> unchained,
                   audit_log::FindOldestUnchained(tx));
  status.set_audit_outbox_age_seconds(AgeInSeconds(unchained, tx.now()));
  status.set_critical_oldest_age_seconds(
      AgeInSeconds(queue.critical_since, tx.now()));
  status.set_dead_letters(dead_letters);
  status.set_open_breakers(queue.open_breakers);
  status.set_overdue_seconds(AgeInSeconds(queue.next_due, tx.now()));
  status.set_holds(holds);
  status.set_broken_audit_chains(broken_chains);
  status.set_oldest_snapshot_age_seconds(
      AgeInSeconds(oldest_snapshot, tx.now()));
  return absl::OkStatus();
}

void DiagnoseDatabase(Status& status) {
  if (status.read_only()) {
    status.add_problems(
        "The database is read-only. Nothing is emitted or sent until "
        "database_url leads to a primary that takes writes.");
  }
  const absl::Duration skew = absl::Seconds(status.clock_skew_seconds());
  if (absl::AbsDuration(skew) >= kClockTolerance) {
    status.add_problems(
        fmt::format("The database's clock is {} {} this service's. Signatures "
                    "carry the database's time, so receivers may refuse them.",
                    DurationText(absl::AbsDuration(skew)),
                    skew > absl::ZeroDuration() ? "ahead of" : "behind"));
  }
}

absl::Status DiagnoseInstallation(db::Transaction& tx,
                                  const std::string& schema, Status& status) {
  ASSIGN_OR_RETURN(const auto faults,
                   tx.Query(sql::FaultList{.within = kMissingAfter}));
  for (const auto& [service, fault] : faults) {
    status.add_problems(fmt::format(
        "The database refuses the {}: {}. Its work waits until that is mended.",
        service, fault));
  }
  ASSIGN_OR_RETURN(const bool lost, migrations::RightsAreLost(tx, schema));
  if (lost) {
    status.add_problems(
        "The schema has lost its rights, as after pg_restore --no-acl, so its "
        "functions are open to PUBLIC. Run `postern migrate`.");
  }
  return absl::OkStatus();
}

absl::Status LookForUnheard(db::Transaction& tx, Status& status) {
  ASSIGN_OR_RETURN(const auto environments, FindUnheardEnvironments(tx));
  for (const std::string& environment : environments) {
    status.add_problems(fmt::format(
        "Events are arriving in the environment \"{}\", which has no endpoint "
        "and no key. Check emit()'s `environment`, which is \"default\" if "
        "left out.",
        environment));
  }
  return absl::OkStatus();
}

void Diagnose(const queue::Survey& queue, Status& status) {
  const auto late = [&](int64_t seconds, std::string_view what,
                        std::string_view next) {
    if (absl::Seconds(seconds) < kLate) return;
    status.add_problems(fmt::format(
        "{} for {}. {}", what, DurationText(absl::Seconds(seconds)), next));
  };
  late(status.events().oldest_age_seconds(), "An event has been in the outbox",
       "Check the relay's log, and relay_cadence.");
  for (const Status::Source& source : status.sources()) {
    const std::string subject = "The source " + source.name();
    if (!source.error().empty()) {
      status.add_problems(
          fmt::format("{} cannot be drained: {}. Its rows wait; see `postern "
                      "sources check`.",
                      subject, source.error()));
    } else if (source.missing()) {
      status.add_problems(
          subject +
          " has no relay. Its rows wait; check the relays' `sources`.");
    }
    late(source.oldest_age_seconds(), subject + " has had a row waiting",
         "Check the relay's log.");
  }
  late(status.deliveries().oldest_age_seconds(),
       "A delivery has been waiting for a sender or a listener",
       "Check the senders' and the dispatcher's logs, and pull endpoints' "
       "listeners.");
  const std::string critical = FormatEndpointId(queue.critical);
  late(status.critical_oldest_age_seconds(),
       fmt::format("The critical endpoint {} has been owed a delivery",
                   critical),
       fmt::format("See `postern endpoints health {}`.", critical));
  late(status.audit_outbox_age_seconds(),
       "An audit entry has been waiting to be chained", "Check admin's log.");
  late(status.overdue_seconds(), "A retry or a rescue has been due",
       "Check the sweeper's log, and `postern chores list`.");
  late(status.oldest_snapshot_age_seconds(), "A transaction has been open",
       "Delivery slows until it ends; find it in pg_stat_activity.");
  if (status.dead_letters() > 0) {
    status.add_problems(
        "Events are dead-lettered. See `postern dead-letters list`.");
  }
  if (status.broken_audit_chains() > 0)
    status.add_problems(
        "An audit chain is broken. Run `postern audit verify`.");
}

}  // namespace

absl::StatusOr<std::vector<std::string>> FindUnheardEnvironments(
    db::Transaction& tx) {
  ASSIGN_OR_RETURN(const auto rows,
                   tx.Query(sql::EnvironmentFindUnheard{
                       .recent = EventId::FirstAt(tx.now() - absl::Hours(1))}));
  return rows.Map([](const auto& row) { return std::string(row.environment); });
}

absl::StatusOr<Status> Survey(db::Database& db,
                              const settings::Settings& settings) {
  return db.Transact([&](db::Transaction& tx) -> absl::StatusOr<Status> {
    Status status;
    status.set_allocated_measured_at(NewTimestamp(tx.now()));
    status.set_clock_skew_seconds(absl::ToInt64Seconds(tx.now() - absl::Now()));
    ASSIGN_OR_RETURN(const auto database, tx.Query(sql::DatabaseIsReadOnly{}));
    status.set_read_only(database[0].read_only);
    // These come first, because they explain what follows.
    DiagnoseDatabase(status);
    RETURN_IF_ERROR(DiagnoseInstallation(tx, db.schema(), status));
    RETURN_IF_ERROR(
        LookForServices(tx, db.WasUnreachable(kMissingAfter), status));
    ASSIGN_OR_RETURN(
        *status.mutable_events(),
        outbox::Measure(tx, holds::kWholeInstallation, settings.reclaim_after));
    ASSIGN_OR_RETURN(*status.mutable_deliveries(),
                     queue::Measure(tx, holds::kWholeInstallation));
    ASSIGN_OR_RETURN(const auto listed, sources::List(tx, kMissingAfter));
    status.mutable_sources()->Add(listed.begin(), listed.end());

    ASSIGN_OR_RETURN(const queue::Survey queue, queue::TakeSurvey(tx));
    RETURN_IF_ERROR(CountTroubles(tx, queue, status));
    Diagnose(queue, status);
    RETURN_IF_ERROR(LookForUnheard(tx, status));
    return status;
  });
}

}  // namespace postern::monitoring
