#include "libs/common/store/queue/writer.h"

#include <absl/random/random.h>
#include <absl/strings/ascii.h>
#include <absl/time/time.h>
#include <spdlog/spdlog.h>

#include <array>
#include <string_view>

#include "libs/common/domain/kinds/kinds.h"
#include "libs/common/platform/metrics/metrics.h"
#include "libs/common/store/event_log/insert.h"
#include "libs/common/store/event_log/payloads.h"
#include "libs/common/store/queue/sql.h"

namespace postern::queue {
namespace {

using policy::Attempt;
using policy::HealthChange;
using v1::Delivery;

std::string_view EventTypeOf(HealthChange change) {
  if (change == HealthChange::kGone) return "postern.endpoint.gone";
  return change == HealthChange::kBreakerOpened
             ? "postern.endpoint.breaker_opened"
             : "postern.endpoint.breaker_closed";
}

struct ExhaustedCounters {
  std::array<prometheus::Counter*, Delivery::ExhaustedReason_ARRAYSIZE>
      by_reason{};
  prometheus::Counter& critical =
      metrics::Counter("postern_critical_deliveries_exhausted_total",
                       "Deliveries to critical endpoints that were given up "
                       "on, and not by request.");

  ExhaustedCounters() {
    for (size_t i = 1; i < by_reason.size(); ++i) {
      by_reason.at(i) = &metrics::Counter(
          "postern_deliveries_exhausted_total", "Deliveries given up on.",
          {{"reason",
            absl::AsciiStrToLower(Delivery::ExhaustedReason_Name(i))}});
    }
  }
};

const ExhaustedCounters& Exhausted() {
  static const ExhaustedCounters kCounters;
  return kCounters;
}

// Someone asked for these, so they are no news.
bool IsIntended(Delivery::ExhaustedReason reason) {
  return reason == Delivery::ENDPOINT_DELETED ||
         reason == Delivery::DISCARDED || reason == Delivery::TYPE_HIDDEN ||
         reason == Delivery::CANCELLED;
}

Entry ToEntry(const sql::QueueTake::Row& row) {
  Entry entry{.event = row.event_id,
              .attempts = row.attempts,
              .earlier_attempts = row.earlier_attempts,
              .payload_bytes = row.payload_bytes,
              .queued_at = row.queued_at,
              .leased_at = row.leased_at,
              .expires_at = row.expires_at.value_or(absl::InfiniteFuture()),
              .bare_payload = row.bare_payload,
              .event_id_as_id = row.event_id_as_id,
              .redacted = row.redacted,
              .system_event = row.own,
              .tenant_hash = row.tenant_hash,
              .ordering_group = std::string(row.line),
              .group_position = row.place};
  static_cast<EntryKey&>(entry) = ToEntryKey(row);
  return entry;
}

int CountedAttempts(const Entry& entry) {
  return entry.attempts - entry.earlier_attempts;
}

// A listener gets an entry that has failed alone, so that one must wait its
// turn.
bool MayOvertake(const Entry& entry, const policy::EndpointState& state) {
  return state.ServesAllTenants() &&
         (!kinds::Of(state.kind).pulled || CountedAttempts(entry) == 0);
}

}  // namespace

void StartCounters() { Exhausted(); }

absl::StatusOr<std::vector<Entry>> Writer::Take(
    std::span<const EntryKey> keys) {
  if (keys.empty()) return std::vector<Entry>();
  sql::QueueTake::Keys batch;
  for (const EntryKey& key : keys)
    batch.Add({.stage = StageName(key.stage),
               .endpoint_id = key.endpoint,
               .sequence = key.sequence,
               .token = key.token});
  ASSIGN_OR_RETURN(const auto rows, tx_.Query(sql::QueueTake{.keys = batch}));

  std::vector<Entry> entries = rows.Map(ToEntry);
  for (const Entry& entry : entries) {
    policy::EndpointState& state = StateOf(entry);
    --state.owed;
    if (entry.stage == Stage::kReady) --state.ready;
    if (entry.stage == Stage::kLeased) state.OnLeaseEnded(entry.payload_bytes);
  }
  return entries;
}

void Writer::Put(Entry entry, Stage stage) {
  policy::EndpointState& state = StateOf(entry);
  if (state.deleted) return Exhaust(entry, Delivery::ENDPOINT_DELETED);
  if (entry.expires_at <= tx_.now())
    return Exhaust(entry, Delivery::EVENT_EXPIRED);
  ++state.owed;
  if (stage == Stage::kReady) state.AddReady(entry.sequence);
  if (stage == Stage::kBlocked)
    groups_.emplace(entry.endpoint, entry.ordering_group);
  entry.stage = stage;
  put_.push_back(std::move(entry));
}

void Writer::Add(Entry entry) {
  // Flush unblocks it if it turns out to be the first of its group.
  const Stage stage =
      entry.ordering_group.empty() ? Stage::kReady : Stage::kBlocked;
  Put(std::move(entry), stage);
}

void Writer::Deliver(Entry entry, Attempt attempt) {
  ++entry.attempts;
  Settle(entry, std::move(attempt), Delivery::EXHAUSTED_REASON_UNSPECIFIED);
}

void Writer::Fail(Entry entry, Attempt attempt) {
  const absl::Duration asked = attempt.retry_after;
  RecordFailure(entry, std::move(attempt));
  if (ExhaustIfSpent(entry)) return;
  thread_local absl::InsecureBitGen random;
  entry.due_at =
      tx_.now() + policy::RetryDelay(StateOf(entry).policy.retry,
                                     CountedAttempts(entry), asked, random);
  Put(std::move(entry), Stage::kWaiting);
}

void Writer::Reject(Entry entry, Attempt attempt,
                    Delivery::ExhaustedReason reason) {
  RecordFailure(entry, std::move(attempt));
  Exhaust(entry, reason);
}

void Writer::Rescue(Entry entry) {
  RecordFailure(entry, {.duration = tx_.now() - entry.leased_at,
                        .error = "outcome unknown: the lease expired"});
  if (!ExhaustIfSpent(entry)) Put(std::move(entry), Stage::kReady);
}

void Writer::Exhaust(const Entry& entry, Delivery::ExhaustedReason reason) {
  if (!entry.system_event && !IsIntended(reason)) {
    announcements_.push_back(events::SystemEvent(
        "postern.delivery.exhausted", StateOf(entry).tenant_key,
        {{"delivery_id", DeliveryId{entry.event, entry.endpoint}.ToString()},
         {"event_id", entry.event.ToString()},
         {"endpoint_id", FormatEndpointId(entry.endpoint)},
         {"reason", Delivery::ExhaustedReason_Name(reason)}}));
  }
  Settle(entry, {}, reason);
}

absl::Status Writer::ExhaustAll(std::span<const EntryKey> keys,
                                Delivery::ExhaustedReason reason) {
  ASSIGN_OR_RETURN(const std::vector<Entry> entries, Take(keys));
  for (const Entry& entry : entries) Exhaust(entry, reason);
  return absl::OkStatus();
}

void Writer::Announce(const Entry& entry, HealthChange change) {
  if (change == HealthChange::kNone) return;
  const policy::EndpointState& state = StateOf(entry);
  const std::string endpoint = FormatEndpointId(state.endpoint);
  spdlog::warn("{}: {}", EventTypeOf(change), endpoint);
  if (entry.system_event) return;
  announcements_.push_back(events::SystemEvent(
      EventTypeOf(change), state.tenant_key,
      {{"endpoint_id", endpoint}, {"error", state.health.last_error}}));
}

absl::Status Writer::WriteEntries() {
  InsertEntries();
  return UnblockGroups();
}

absl::Status Writer::Flush() {
  deliveries::RecordFailures(tx_, failed_);
  deliveries::Settle(tx_, settled_);
  RETURN_IF_ERROR(WriteEntries());
  StoreStates(tx_, states_);
  RETURN_IF_ERROR(event_log::BlankFinished(tx_, redacted_));
  RETURN_IF_ERROR(event_log::Announce(tx_, announcements_));
  return CountExhausted();
}

absl::Status Writer::CountExhausted() {
  std::erase_if(settled_, [](const deliveries::Outcome& outcome) {
    return outcome.reason == Delivery::EXHAUSTED_REASON_UNSPECIFIED;
  });
  // What the database refuses must not be counted.
  if (!settled_.empty()) RETURN_IF_ERROR(tx_.Flush());
  for (const deliveries::Outcome& outcome : settled_) {
    Exhausted().by_reason.at(outcome.reason)->Increment();
    if (states_.at(outcome.endpoint).critical && !IsIntended(outcome.reason))
      Exhausted().critical.Increment();
  }
  return absl::OkStatus();
}

void Writer::RecordFailure(Entry& entry, Attempt attempt) {
  failed_.push_back({entry.endpoint, entry.sequence, ++entry.attempts,
                     entry.leased_at, std::move(attempt)});
}

bool Writer::ExhaustIfSpent(const Entry& entry) {
  const bool spent =
      CountedAttempts(entry) >= StateOf(entry).policy.retry.max_attempts;
  if (spent) Exhaust(entry, Delivery::OUT_OF_ATTEMPTS);
  return spent;
}

void Writer::Settle(const Entry& entry, Attempt attempt,
                    Delivery::ExhaustedReason reason) {
  settled_.push_back({entry.endpoint, entry.sequence, entry.attempts,
                      entry.leased_at, std::move(attempt), reason,
                      entry.redacted});
  if (!entry.ordering_group.empty())
    groups_.emplace(entry.endpoint, entry.ordering_group);
  if (entry.redacted) redacted_.push_back(entry.event);
}

void Writer::InsertEntries() {
  if (put_.empty()) return;
  sql::QueuePut::Entries batch;
  for (const Entry& entry : std::exchange(put_, {})) {
    batch.Add({.stage = StageName(entry.stage),
               .endpoint_id = entry.endpoint,
               .sequence = entry.sequence,
               .token = entry.token,
               .event_id = entry.event,
               .attempts = entry.attempts,
               .payload_bytes = entry.payload_bytes,
               .queued_at = entry.queued_at,
               .due_at = entry.due_at,
               .expires_at = entry.expires_at,
               .bare_payload = entry.bare_payload,
               .event_id_as_id = entry.event_id_as_id,
               .redacted = entry.redacted,
               .own = entry.system_event,
               .line = entry.ordering_group,
               .place = entry.group_position,
               .earlier_attempts = entry.earlier_attempts,
               .tenant_hash =
                   MayOvertake(entry, StateOf(entry)) ? entry.tenant_hash : 0});
  }
  tx_.Defer(sql::QueuePut{.entries = batch});
}

absl::Status Writer::UnblockGroups() {
  if (groups_.empty()) return absl::OkStatus();
  sql::QueueUnblock::Groups batch;
  for (const auto& [endpoint, group] : std::exchange(groups_, {}))
    batch.Add({.endpoint_id = endpoint, .line = group});
  ASSIGN_OR_RETURN(const auto unblocked,
                   tx_.Query(sql::QueueUnblock{.groups = batch}));
  for (const auto& entry : unblocked)
    states_.at(entry.endpoint_id).AddReady(entry.sequence);
  return absl::OkStatus();
}

}  // namespace postern::queue
