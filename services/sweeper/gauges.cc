#include "services/sweeper/gauges.h"

#include <absl/time/clock.h>

#include <array>
#include <cstdint>
#include <set>
#include <string>
#include <utility>

#include "libs/common/platform/metrics/metrics.h"
#include "libs/common/platform/status.h"
#include "libs/common/store/endpoints/endpoints.h"
#include "libs/common/store/monitoring/status.h"
#include "postern/v1/backlog.pb.h"
#include "postern/v1/upkeep.pb.h"

namespace postern::sweeper {
namespace {

void Set(const std::string& name, const std::string& help, int64_t value,
         const metrics::Labels& labels = {}) {
  metrics::Gauge("postern_" + name, help, labels)
      .Set(static_cast<double>(value));
}

void Export(const v1::Backlog& outbox) {
  const auto count = [](const char* state, int64_t events) {
    Set("outbox_events", "Events that are due and not yet fanned out.", events,
        {{"state", state}});
  };
  count("waiting", outbox.waiting());
  count("in_flight", outbox.in_flight());
  Set("outbox_oldest_age_seconds", "How long the oldest event has been due.",
      outbox.oldest_age_seconds());
}

void Export(const v1::DeliveryBacklog& queue) {
  const auto count = [](const char* state, int64_t deliveries) {
    Set("queue_deliveries", "Unsettled deliveries.", deliveries,
        {{"state", state}});
  };
  count("ready", queue.ready());
  count("in_flight", queue.in_flight());
  count("backing_off", queue.backing_off());
  count("held", queue.held());
  Set("queue_oldest_ready_age_seconds",
      "The age of the oldest delivery that waits only for a sender.",
      queue.oldest_age_seconds());
}

using Source = v1::InstallationStatus::Source;

struct SourceGauge {
  const char* name;
  const char* help;
  int64_t (*read)(const Source&);
};

constexpr auto kSourceGauges = std::to_array<SourceGauge>({
    {"source_backlog", "Rows that wait in a source, counted up to 100,000.",
     [](const Source& source) { return source.backlog(); }},
    {"source_oldest_age_seconds", "How long a source's oldest row has waited.",
     [](const Source& source) { return source.oldest_age_seconds(); }},
    {"source_up", "Whether a relay has lately drained a source.",
     [](const Source& source) -> int64_t {
       return source.error().empty() && !source.missing() ? 1 : 0;
     }},
});

// A source that has gone must lose its series, or its alerts would never end.
void ExportSources(const v1::InstallationStatus& status) {
  static std::set<std::string> exported;
  std::set<std::string> gone = std::exchange(exported, {});
  for (const Source& source : status.sources()) {
    gone.erase(source.name());
    exported.insert(source.name());
    for (const auto& [name, help, read] : kSourceGauges)
      Set(name, help, read(source), {{"source", source.name()}});
  }
  for (const std::string& source : gone) {
    for (const auto& [name, help, read] : kSourceGauges)
      metrics::RemoveGauge(std::string("postern_") + name, help,
                           {{"source", source}});
  }
}

void Export(const v1::InstallationStatus& status) {
  ExportSources(status);
  Export(status.events());
  Export(status.deliveries());
  Set("queue_overdue_seconds",
      "How late the sweeper is for a due retry or an expired lease.",
      status.overdue_seconds());
  Set("critical_oldest_age_seconds",
      "The age of the oldest delivery that a critical endpoint is owed.",
      status.critical_oldest_age_seconds());
  Set("audit_outbox_oldest_age_seconds",
      "How long an entry of postern.audit() has waited to be chained.",
      status.audit_outbox_age_seconds());
  Set("open_breakers", "Endpoints whose breaker is open.",
      status.open_breakers());
  Set("dead_letters", "Events that wait for an operator.",
      status.dead_letters());
  Set("broken_audit_chains",
      "Audit chains that failed when they were last to be signed.",
      status.broken_audit_chains());
  Set("database_read_only", "Whether the database refuses writes.",
      status.read_only() ? 1 : 0);
  Set("database_clock_skew_seconds",
      "How far the database's clock is ahead of this replica's.",
      status.clock_skew_seconds());
  Set("holds", "Holds on sending.", status.holds());
  Set("oldest_snapshot_age_seconds",
      "The age of the oldest transaction that holds back vacuuming.",
      status.oldest_snapshot_age_seconds());
  for (const auto& service : status.services()) {
    Set("service_last_seen_timestamp_seconds",
        "When any replica of a service was last seen, or 0.",
        service.last_seen_at().seconds(), {{"role", service.service()}});
  }
}

}  // namespace

absl::StatusOr<loop::Progress> RefreshGauges(
    db::Database& db, const settings::Settings& settings,
    const std::vector<chores::Chore>& chores) {
  ASSIGN_OR_RETURN(const v1::InstallationStatus status,
                   monitoring::Survey(db, settings));
  Export(status);
  ASSIGN_OR_RETURN(const int64_t expiring,
                   db.Transact(endpoints::CountExpiringCertificates));
  Set("endpoint_certificates_expiring",
      "Client certificates that end within 14 days, or have ended.", expiring);
  ASSIGN_OR_RETURN(const v1::ListChoresResponse list,
                   chores::ListChores(db, chores));
  for (const v1::Chore& chore : list.chores()) {
    Set("chore_last_success_timestamp_seconds",
        "When a chore last succeeded on any replica, or 0.",
        chore.last_success_at().seconds(), {{"chore", chore.name()}});
  }
  Set("survey_timestamp_seconds",
      "When this replica last read the other gauges from the database.",
      absl::ToUnixSeconds(absl::Now()));
  return loop::Progress::kDone;
}

}  // namespace postern::sweeper
