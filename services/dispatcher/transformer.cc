#include "services/dispatcher/transformer.h"

#include <absl/time/clock.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "libs/common/domain/scripts/transformation.h"
#include "libs/common/platform/metrics/metrics.h"
#include "libs/common/platform/status.h"
#include "libs/common/store/deliveries/transformed.h"

namespace postern::dispatcher {
namespace {

using internal::v1::Outcome;

// A tenant takes on no more once it holds this much, and runs no more at twice
// the bytes.
constexpr int kEnoughOfTenant = 2'000;
constexpr int kEnoughOfSlowTenant = 8;
constexpr int64_t kEnoughBytesOfTenant = 8 << 20;
constexpr int64_t kEnoughBytes = 128 << 20;
constexpr int64_t kItemOverhead = 1 << 10;

// Only a discard or a replay holds these rows, and not for long.
constexpr absl::Duration kStoreLockTimeout = absl::Milliseconds(300);

// As in the relay, a rest in proportion to the work lets batches grow under
// load.
constexpr absl::Duration kRestPerResult = absl::Microseconds(500);
constexpr absl::Duration kLongestRest = absl::Milliseconds(40);

constexpr absl::Duration kRestAfterFault = absl::Milliseconds(200);

prometheus::Counter& Runs(const char* outcome) {
  return metrics::Counter("postern_transformations_total",
                          "Transformations that were run.",
                          {{"outcome", outcome}});
}

struct RunCounters {
  prometheus::Counter& transformed = Runs("transformed");
  prometheus::Counter& cancelled = Runs("cancelled");
  prometheus::Counter& failed = Runs("failed");
};

const RunCounters& Counters() {
  static const RunCounters kCounters;
  return kCounters;
}

deliveries::Key KeyOf(const queue::Lease& lease) {
  return {lease.key.endpoint, lease.key.sequence};
}

}  // namespace

Transformer::Transformer(Dispatcher& dispatcher, OwnReports& reports)
    : dispatcher_(dispatcher),
      reports_(reports),
      longest_wait_(
          std::min(absl::Seconds(5), dispatcher.settings.stranded_after / 8)),
      loop_("transformer", {absl::Milliseconds(100), absl::Minutes(1)},
            [this] { return Pass(); }) {
  Counters();
}

bool Transformer::Handles(const Recipient& recipient,
                          const queue::Lease& lease) {
  return !recipient.endpoint.transformation().empty() ||
         (lease.attempts > 0 &&
          recipient.secrets.has_transformation_toggled_at());
}

int Transformer::Room(const std::string& tenant_key) {
  const int most = dispatcher_.sandboxes.IsSlow(tenant_key)
                       ? kEnoughOfSlowTenant
                       : kEnoughOfTenant;
  const std::lock_guard lock(mutex_);
  if (stopping_) return 0;
  const auto found = loads_.find(tenant_key);
  // A tenant that holds nothing always gets a little.
  if (found == loads_.end())
    return bytes_ < kEnoughBytes ? most : kEnoughOfSlowTenant;
  const Load& load = found->second;
  return load.bytes < kEnoughBytesOfTenant && bytes_ < kEnoughBytes
             ? std::max(most - load.items, 0)
             : 0;
}

void Transformer::Add(std::shared_ptr<Recipient> recipient,
                      const queue::Lease& lease,
                      std::shared_ptr<const void> storage) {
  Item item{std::move(recipient), lease, std::move(storage)};
  Charge(item, std::ssize(lease.webhook.payload) + kItemOverhead);
  if (lease.attempts == 0) return Submit(std::move(item));
  MoveTo(to_look_up_, std::move(item));
  loop_.Wake();
}

void Transformer::Collect(Shipment& shipment) {
  Items taken;
  Capacity free = shipment.free();
  std::unique_lock lock(mutex_);
  for (auto next = ready_.begin(); next != ready_.end() && free.requests > 0;) {
    const auto item = next++;
    if (item->bytes > free.bytes || !shipment.Admit(*item->recipient)) continue;
    --free.requests;
    free.bytes -= item->bytes;
    taken.splice(taken.end(), ready_, item);
  }
  lock.unlock();
  if (taken.empty()) return;

  const std::lock_guard alone(collecting_);
  for (Item& item : taken) {
    if (item.result) item.lease.webhook.Become(*item.result);
    shipment.Add(*item.recipient, item.lease, Since(item.added));
    Charge(item, 0);
  }
}

void Transformer::Stop() {
  stopping_ = true;
  loop_.Stop();
  std::unique_lock lock(mutex_);
  none_running_.wait(lock, [&] { return running_ == 0; });
  Items held;
  for (Items* stage : {&to_look_up_, &to_store_, &ready_})
    held.splice(held.end(), *stage);
  lock.unlock();
  GiveBack(held);
}

absl::StatusOr<loop::Progress> Transformer::Pass() {
  std::unique_lock lock(mutex_);
  Items to_look_up = std::exchange(to_look_up_, {});
  Items to_store = std::exchange(to_store_, {});
  // No sender has come for these, perhaps because it calls another replica.
  Items stale;
  for (auto next = ready_.begin(); next != ready_.end();) {
    if (const auto item = next++; Since(item->added) > 2 * longest_wait_)
      stale.splice(stale.end(), ready_, item);
  }
  const bool busy = !loads_.empty();
  lock.unlock();

  const absl::Duration rest =
      std::min(kRestPerResult * std::ssize(to_store), kLongestRest);
  absl::Status status = Store(to_store);
  status.Update(LookUp(to_look_up));
  for (Items* left : {&to_store, &to_look_up, &stale}) GiveBack(*left);
  RETURN_IF_ERROR(status);
  absl::SleepFor(rest);
  return busy ? loop::Progress::kDone : loop::Progress::kIdle;
}

// This and Store leave in `items` those that cannot go on.
absl::Status Transformer::LookUp(Items& items) {
  if (items.empty()) return absl::OkStatus();
  std::vector<Position> positions;
  for (const Item& item : items)
    positions.push_back({.endpoint = item.lease.key.endpoint,
                         .sequence = item.lease.key.sequence});
  ASSIGN_OR_RETURN(auto found,
                   dispatcher_.db.Transact([&](db::Transaction& tx) {
                     return deliveries::ReadTransformations(tx, positions);
                   }));
  for (Item& item : std::exchange(items, {})) {
    deliveries::Transformation& stored = found[KeyOf(item.lease)];
    if (stored.IsDue(item.recipient->endpoint, item.recipient->secrets)) {
      Submit(std::move(item));
      continue;
    }
    item.result = std::move(stored.result);
    if (item.result)
      Charge(item, std::ssize(item.result->payload()) + kItemOverhead);
    MoveTo(ready_, std::move(item));
  }
  dispatcher_.senders.Notify();
  return absl::OkStatus();
}

void Transformer::Submit(Item item) {
  {
    const std::lock_guard lock(mutex_);
    ++running_;
  }
  const std::string tenant_key = item.recipient->tenant_key;
  dispatcher_.sandboxes.Submit(
      tenant_key,
      [this, item = std::move(item)](const sandbox::Call& call) mutable {
        Run(item, call);
        const std::lock_guard lock(mutex_);
        if (--running_ == 0) none_running_.notify_all();
      });
}

void Transformer::Run(Item& item, const sandbox::Call& call) {
  const Recipient& recipient = *item.recipient;
  std::unique_lock lock(mutex_);
  const bool too_much =
      loads_.at(recipient.tenant_key).bytes > 2 * kEnoughBytesOfTenant;
  lock.unlock();
  if (stopping_ || too_much || Since(item.added) > longest_wait_)
    return End(item, Outcome::RETURNED);

  const wire::Webhook& webhook = item.lease.webhook;
  auto made =
      scripts::Transform(call, recipient.endpoint, recipient.secrets,
                         {webhook.type, webhook.payload, item.lease.redacted,
                          fmt::format("{} {}", recipient.id, webhook.tenant)});
  if (absl::IsUnavailable(made.status())) {
    // The fault is Postern's, so no attempt is counted.
    spdlog::error("{}: {}", webhook.id.ToString(), Message(made.status()));
    absl::SleepFor(kRestAfterFault);
    return End(item, Outcome::RETURNED);
  }
  if (made.ok() && !made->has_value()) {
    Counters().cancelled.Increment();
    return End(item, Outcome::CANCELLED);
  }
  (made.ok() ? Counters().transformed : Counters().failed).Increment();
  item.error = Message(made.status());
  item.result = std::move(made).value_or(internal::v1::Transformed());
  Charge(item, std::ssize(item.result->payload()) + kItemOverhead);
  MoveTo(to_store_, std::move(item));
  loop_.Wake();
}

absl::Status Transformer::Store(Items& items) {
  if (items.empty()) return absl::OkStatus();
  deliveries::Results results;
  for (Item& item : items) results[KeyOf(item.lease)] = &item.result.value();
  RETURN_IF_ERROR(dispatcher_.db.Transact(
      [&](db::Transaction& tx) {
        return deliveries::KeepTransformed(tx, results);
      },
      {.lock_timeout = kStoreLockTimeout}));

  for (auto next = items.begin(); next != items.end();) {
    const auto item = next++;
    const auto kept = results.find(KeyOf(item->lease));
    if (kept == results.end() || kept->second != &item->result.value())
      continue;
    results.erase(kept);
    if (item->result->payload().empty()) {
      End(*item, Outcome::UNANSWERED, item->error);
    } else {
      MoveTo(ready_, std::move(*item));
    }
    items.erase(item);
  }
  dispatcher_.senders.Notify();
  return absl::OkStatus();
}

void Transformer::MoveTo(Items& stage, Item item) {
  const std::lock_guard lock(mutex_);
  stage.push_back(std::move(item));
}

void Transformer::End(Item& item, Outcome::Kind kind, std::string_view error) {
  Charge(item, 0);
  reports_.Add(item.lease, kind, error);
}

void Transformer::GiveBack(Items& items) {
  for (Item& item : items) End(item, Outcome::RETURNED);
}

void Transformer::Charge(Item& item, int64_t bytes) {
  const std::lock_guard lock(mutex_);
  const std::string& tenant_key = item.recipient->tenant_key;
  Load& load = loads_[tenant_key];
  load.items += (bytes > 0 ? 1 : 0) - (item.bytes > 0 ? 1 : 0);
  load.bytes += bytes - item.bytes;
  bytes_ += bytes - std::exchange(item.bytes, bytes);
  if (load.items == 0) loads_.erase(tenant_key);
}

}  // namespace postern::dispatcher
