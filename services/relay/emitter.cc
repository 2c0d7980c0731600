#include "services/relay/emitter.h"

#include <absl/time/clock.h>

#include <algorithm>
#include <utility>

#include "libs/common/domain/tenant.h"
#include "libs/common/platform/db/locking.h"
#include "libs/common/platform/status.h"
#include "libs/common/store/event_log/insert.h"

namespace postern::relay {
namespace {

constexpr size_t kGroupBytes = 2 << 20;
constexpr size_t kMostHeldBytes = 128 << 20;

// What gRPC holds for a call, beside its request.
constexpr size_t kCallBytes = 8 << 10;

// A write waits on a lock only if a host's open transaction holds one of its
// idempotency keys. It soon gives up, so that the others need not wait too.
constexpr absl::Duration kLockTimeout = absl::Milliseconds(20);

constexpr absl::Duration kLongestBackoff = absl::Seconds(1);
constexpr loop::Pace kPace{.busy = absl::Milliseconds(50),
                           .idle = absl::Seconds(10)};

absl::Status AtIndex(size_t index, const absl::Status& status) {
  if (status.ok()) return status;
  return {status.code(), fmt::format("events[{}].{}", index, Message(status))};
}

absl::StatusOr<v1::EmitBatchResponse> StoreAll(
    db::Transaction& tx, std::span<const events::Event> events) {
  ASSIGN_OR_RETURN(const auto results, event_log::Insert(tx, events));
  v1::EmitBatchResponse response;
  for (const absl::StatusOr<EventId>& id : results) {
    RETURN_IF_ERROR(AtIndex(response.event_ids_size(), id.status()));
    response.add_event_ids(id->ToString());
    if (id->time() < tx.now())
      response.set_already_stored(response.already_stored() + 1);
  }
  return response;
}

absl::Status Explained(const absl::Status& status) {
  if (!absl::IsAborted(status)) return status;
  return Annotate(
      "the idempotency_key, or a table, is held by an open transaction; try "
      "again",
      status);
}

}  // namespace

absl::StatusOr<v1::EmitBatchResponse> EmitTogether(
    db::Database& db, std::span<const events::Event> events,
    const answers::Ticket& ticket, absl::Duration patience) {
  for (size_t i = 0; i < events.size(); ++i)
    RETURN_IF_ERROR(AtIndex(i, events::CheckEvent(events[i])));
  v1::EmitBatchResponse response;
  const auto store = [&](db::Transaction& tx) {
    ASSIGN_OR_RETURN(response, StoreAll(tx, events));
    return ticket.Punch(tx);
  };
  RETURN_IF_ERROR(Explained(db::TransactWhenUnlocked(db, patience, store)));
  return response;
}

Emitter::Emitter(db::Database& db, absl::Duration patience,
                 std::function<void()> on_stored)
    : db_(db),
      patience_(patience),
      on_stored_(std::move(on_stored)),
      singly_("emit singly", kPace, [this] { return WriteSingly(); }),
      grouping_("emit", kPace, [this] { return WriteGroup(); }) {
  singly_.Start();
  grouping_.Start();
}

void Emitter::Emit(Call call) {
  call.bytes += kCallBytes;
  std::unique_lock lock(mutex_);
  if (held_bytes_ + call.bytes > kMostHeldBytes) {
    lock.unlock();
    return call.done(absl::ResourceExhaustedError(
        "too many events are waiting for the database; try again"));
  }
  held_bytes_ += call.bytes;
  lock.unlock();
  const auto open = std::move(call.open);
  Pending pending{std::move(call), std::chrono::steady_clock::now() +
                                       absl::ToChronoMicroseconds(patience_)};
  open(std::bind_front(&Emitter::Enqueue, this, std::move(pending)));
}

void Emitter::Enqueue(Pending pending, absl::StatusOr<events::Event> event) {
  if (!event.ok()) return Finish(pending, event.status());
  pending.event = *std::move(event);
  const std::lock_guard lock(mutex_);
  fresh_.push_back(std::move(pending));
  grouping_.Wake();
}

loop::Progress Emitter::WriteGroup() {
  std::vector<Pending> group = TakeFresh(kGroupBytes);
  if (group.empty()) return loop::Progress::kIdle;
  std::erase_if(group, [&](const Pending& pending) {
    const absl::Status fault = events::CheckEvent(pending.event);
    if (!fault.ok()) Finish(pending, fault);
    return !fault.ok();
  });

  const absl::Status status = Write(group, kLockTimeout);
  if (absl::IsUnavailable(status)) {
    // The database is unavailable, so the calls that queued meanwhile fail now
    // too, and do not each wait for a timeout.
    for (const Pending& pending : group) Finish(pending, status);
    for (const Pending& pending : TakeFresh(kMostHeldBytes))
      Finish(pending, status);
  } else if (!status.ok()) {
    Regroup(std::move(group), status);
  }
  return loop::Progress::kMore;
}

void Emitter::Regroup(std::vector<Pending> group, const absl::Status& fault) {
  // An event without an idempotency key cannot have waited for one, so those
  // are written together now. In the next group they might meet a held key
  // again.
  const auto keyed = std::ranges::partition(group, [](const Pending& pending) {
    return pending.event.idempotency_key.empty();
  });
  const std::span unkeyed(group.begin(), keyed.begin());
  if (absl::IsAborted(fault) && !keyed.empty()) {
    const absl::Status status = Write(unkeyed, kLockTimeout);
    // After UNAVAILABLE they may have been stored, and must not be tried again.
    if (absl::IsUnavailable(status))
      for (const Pending& pending : unkeyed) Finish(pending, status);
    if (status.ok() || absl::IsUnavailable(status))
      group.erase(group.begin(), keyed.begin());
  }

  const auto now = std::chrono::steady_clock::now();
  const std::lock_guard lock(mutex_);
  for (Pending& pending : group) {
    // What is left of those met a lock on a table, and waits in a group.
    if (absl::IsAborted(fault) && pending.event.idempotency_key.empty() &&
        now < pending.deadline) {
      fresh_.push_back(std::move(pending));
    } else {
      AddSingle(std::move(pending));
    }
  }
  singly_.Wake();
}

loop::Progress Emitter::WriteSingly() {
  std::vector<Pending> calls = TakeSingles();
  absl::Status status;
  for (Pending& pending : calls) {
    if (!absl::IsUnavailable(status))
      status = Write({&pending, 1}, db::kNoWait);
    if (absl::IsAborted(status) &&
        std::chrono::steady_clock::now() < pending.deadline) {
      pending.backoff =
          std::clamp(2 * pending.backoff, kLockTimeout, kLongestBackoff);
      const std::lock_guard lock(mutex_);
      AddSingle(std::move(pending));
    } else if (!status.ok()) {
      Finish(pending, Explained(status));
    }
  }
  if (!calls.empty()) return loop::Progress::kMore;
  const std::lock_guard lock(mutex_);
  return singles_.empty() ? loop::Progress::kIdle : loop::Progress::kDone;
}

std::vector<Emitter::Pending> Emitter::TakeFresh(size_t bytes) {
  const std::lock_guard lock(mutex_);
  std::vector<Pending> calls;
  for (size_t taken = 0; !fresh_.empty() && taken < bytes; fresh_.pop_front())
    taken += calls.emplace_back(std::move(fresh_.front())).call.bytes;
  return calls;
}

std::vector<Emitter::Pending> Emitter::TakeSingles() {
  const auto now = std::chrono::steady_clock::now();
  const std::lock_guard lock(mutex_);
  std::vector<Pending> calls;
  for (auto& [tenant_key, schedule] : singles_) {
    if (schedule.begin()->first <= now)
      calls.push_back(std::move(schedule.extract(schedule.begin()).mapped()));
  }
  std::erase_if(singles_, [](const auto& item) { return item.second.empty(); });
  return calls;
}

void Emitter::AddSingle(Pending pending) {
  const auto due = std::chrono::steady_clock::now() +
                   absl::ToChronoMicroseconds(pending.backoff);
  Schedule& schedule =
      singles_[TenantKey(pending.event.environment, pending.event.tenant)];
  schedule.emplace(due, std::move(pending));
}

absl::Status Emitter::Write(std::span<const Pending> calls,
                            absl::Duration lock_timeout) {
  if (calls.empty()) return absl::OkStatus();
  std::vector<events::Event> events;
  events.reserve(calls.size());
  for (const Pending& pending : calls) events.push_back(pending.event);
  ASSIGN_OR_RETURN(const auto ids, db_.Transact(
                                       [&](db::Transaction& tx) {
                                         return event_log::Insert(tx, events);
                                       },
                                       {.lock_timeout = lock_timeout}));
  on_stored_();
  for (size_t i = 0; i < calls.size(); ++i) Finish(calls[i], ids[i]);
  return absl::OkStatus();
}

void Emitter::Finish(const Pending& pending,
                     const absl::StatusOr<EventId>& result) {
  std::unique_lock lock(mutex_);
  held_bytes_ -= pending.call.bytes;
  lock.unlock();
  // Once the last call is done, the emitter may be gone.
  pending.call.done(result);
}

}  // namespace postern::relay
