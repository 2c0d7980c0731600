#include "services/dispatcher/inspection.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <chrono>
#include <map>
#include <utility>

#include "libs/common/domain/events/terms.h"
#include "libs/common/domain/scripts/schema.h"
#include "libs/common/domain/tenant.h"
#include "libs/common/platform/metrics/metrics.h"
#include "libs/common/platform/status.h"
#include "libs/common/store/catalog/rules.h"
#include "libs/common/store/event_log/payloads.h"
#include "services/dispatcher/dispatcher.h"

namespace postern::dispatcher {
namespace {

// About a thousand ordinary checks fit in this.
constexpr absl::Duration kEnoughInspecting = absl::Milliseconds(150);

catalog::TypeKey TypeOf(const events::Summary& event) {
  return {std::string(EnvironmentOf(event.tenant_key)), event.type};
}

// A tenant's checks do not wait behind its transformations.
std::string OwnerOf(const events::Summary& event) {
  return "schemas of " + event.tenant_key;
}

// The events that have rules, with every tenant's first before any tenant's
// second. `batch` is in order.
std::vector<const events::Summary*> InTurns(
    const std::vector<events::Matched>& batch) {
  std::map<std::string_view, int> counts;
  std::multimap<int, const events::Summary*> by_turn;
  for (const events::Matched& event : batch) {
    if (event.has_rules) by_turn.emplace(counts[event.tenant_key]++, &event);
  }
  std::vector<const events::Summary*> turns;
  turns.reserve(by_turn.size());
  for (const auto& [turn, event] : by_turn) turns.push_back(event);
  return turns;
}

absl::Status Inspect(const events::Summary& event, const catalog::Rules& rules,
                     const event_log::Payload& payload,
                     sandbox::Pool& sandboxes, Inspection& inspection) {
  event_log::Finding& finding = inspection.findings.emplace_back(event.id);
  if (!rules.search.empty())
    finding.terms = events::TermsOf(event.tenant_key, payload.text,
                                    rules.search, payload.redact);
  if (rules.schema.empty()) return absl::OkStatus();
  const absl::StatusOr<std::string> violation =
      scripts::FindViolation(sandboxes.For(OwnerOf(event)), rules.schema,
                             payload.text, payload.redact);
  if (!violation.ok()) {
    // With this error the event alone is tried again later, and the others go
    // on.
    if (rules.enforced)
      return absl::InternalError(
          fmt::format("schema: {}", Message(violation.status())));
    spdlog::error("{} goes unchecked: {}", event.id.ToString(),
                  Message(violation.status()));
  }
  finding.violation = violation.value_or("");
  if (finding.violation.empty()) return absl::OkStatus();
  (rules.enforced ? inspection.refusals : inspection.warnings)
      .push_back({event.id, event.tenant_key, event.type,
                  "schema: " + finding.violation});
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Inspection> Inspection::Of(db::Transaction& tx,
                                          sandbox::Pool& sandboxes,
                                          bool leave_slow,
                                          std::vector<events::Matched>& batch) {
  Inspection inspection;
  const std::vector<const events::Summary*> turns = InTurns(batch);
  if (turns.empty()) return inspection;
  std::set<catalog::TypeKey> types;
  for (const events::Summary* event : turns) types.insert(TypeOf(*event));
  ASSIGN_OR_RETURN(auto rules, catalog::ReadRules(tx, types));

  // For each tenant that has one, the position of the first event to drop.
  std::map<std::string, int64_t> cuts;
  const auto began = std::chrono::steady_clock::now();
  const auto visit = [&](const events::Summary& event,
                         const event_log::Payload& payload) {
    if (leave_slow && sandboxes.IsSlow(OwnerOf(event)))
      inspection.slow_tenants.insert(event.tenant_key);
    const bool late =
        !inspection.findings.empty() && Since(began) > kEnoughInspecting;
    if (late || inspection.slow_tenants.contains(event.tenant_key)) {
      cuts.try_emplace(event.tenant_key, event.position);
      return absl::OkStatus();
    }
    return Inspect(event, rules[TypeOf(event)], payload, sandboxes, inspection);
  };
  RETURN_IF_ERROR(event_log::ForEachPayload(tx, turns, visit));
  std::erase_if(batch, [&](const events::Matched& event) {
    const auto cut = cuts.find(event.tenant_key);
    return cut != cuts.end() && event.position >= cut->second;
  });
  return inspection;
}

absl::Status Inspection::Refuse(db::Transaction& tx,
                                std::vector<events::Matched>& batch) const {
  if (refusals.empty()) return absl::OkStatus();
  std::set<EventId> refused;
  for (const outbox::Refusal& refusal : refusals) refused.insert(refusal.id);
  std::erase_if(batch, [&](const events::Matched& event) {
    return refused.contains(event.id);
  });
  return outbox::AddDeadLetters(tx, refusals);
}

void Inspection::Count() const {
  for (const auto& [misfits, mode] :
       {std::pair(&refusals, "enforce"), std::pair(&warnings, "warn")}) {
    for (const outbox::Refusal& event : *misfits) {
      metrics::Counter(
          "postern_schema_violations_total",
          "Events that did not fit their type's schema.",
          {{"environment", std::string(EnvironmentOf(event.tenant_key))},
           {"type", event.type},
           {"mode", mode}})
          .Increment();
    }
  }
}

}  // namespace postern::dispatcher
