#include "libs/common/store/queue/sweeps.h"

#include <absl/time/time.h>
#include <spdlog/spdlog.h>

#include <functional>
#include <utility>
#include <vector>

#include "libs/common/domain/ids.h"
#include "libs/common/domain/policy/endpoint_state.h"
#include "libs/common/platform/loop/loop.h"
#include "libs/common/platform/status.h"
#include "libs/common/store/entry_key.h"
#include "libs/common/store/queue/entry.h"
#include "libs/common/store/queue/sql.h"
#include "libs/common/store/queue/writer.h"
#include "postern/v1/delivery.pb.h"

namespace postern::queue {
namespace {

using v1::Delivery;

// Finds entries without locks, and then acts on those that have not changed in
// the meantime.
struct Sweep {
  std::function<absl::StatusOr<std::vector<EntryKey>>(db::Transaction&)> find;
  std::function<void(Writer&, Entry)> act;
  // It is asked once the endpoint's state is locked.
  std::function<bool(const policy::EndpointState&, absl::Time)> applies =
      [](const policy::EndpointState&, absl::Time) { return true; };
  // Whether an entry can stop matching and yet keep its key.
  bool find_again = false;

  absl::StatusOr<Pass> Run(db::Transaction& tx,
                           const policy::Policy& defaults) const {
    ASSIGN_OR_RETURN(std::vector<EntryKey> keys, find(tx));
    if (keys.empty()) return Pass();
    ASSIGN_OR_RETURN(Writer writer, Writer::Open(tx, defaults, keys));
    if (find_again) {
      ASSIGN_OR_RETURN(keys, find(tx));
    }
    std::erase_if(keys, [&](const EntryKey& key) {
      return !writer.states().contains(key.endpoint) ||
             !applies(writer.StateOf(key), tx.now());
    });

    ASSIGN_OR_RETURN(std::vector<Entry> entries, writer.Take(keys));
    for (Entry& entry : entries) act(writer, std::move(entry));
    RETURN_IF_ERROR(writer.Flush());
    // Even if another chore took this batch first, more may wait behind it.
    return Pass{keys.empty() ? loop::Progress::kDone : loop::Progress::kMore,
                std::ssize(entries)};
  }
};

auto Finding(auto statement) {
  return [=](db::Transaction& tx) -> absl::StatusOr<std::vector<EntryKey>> {
    ASSIGN_OR_RETURN(const auto rows, tx.Query(statement));
    return rows.Map([](const auto& row) { return ToEntryKey(row); });
  };
}

auto Exhausting(Delivery::ExhaustedReason reason) {
  return [=](Writer& writer, const Entry& entry) {
    writer.Exhaust(entry, reason);
  };
}

}  // namespace

absl::StatusOr<Pass> ReadyDueRetries(db::Transaction& tx,
                                     const policy::Policy& defaults,
                                     int limit) {
  const auto ready = [](Writer& writer, Entry entry) {
    writer.Put(std::move(entry), Stage::kReady);
  };
  return Sweep{Finding(sql::QueueFindDue{.limit = limit}), ready}.Run(tx,
                                                                      defaults);
}

absl::StatusOr<Pass> RescueStranded(db::Transaction& tx,
                                    const policy::Policy& defaults, int limit) {
  const auto rescue = [](Writer& writer, Entry entry) {
    spdlog::warn("{}: its lease ran out unreported",
                 DeliveryId{entry.event, entry.endpoint}.ToString());
    writer.Rescue(std::move(entry));
  };
  // A listener may extend its lease until the endpoint's state is locked.
  return Sweep{.find = Finding(sql::QueueFindStranded{.limit = limit}),
               .act = rescue,
               .find_again = true}
      .Run(tx, defaults);
}

absl::StatusOr<Pass> ExhaustExpired(db::Transaction& tx,
                                    const policy::Policy& defaults, int limit) {
  return Sweep{Finding(sql::QueueFindExpired{.limit = limit}),
               Exhausting(Delivery::EVENT_EXPIRED)}
      .Run(tx, defaults);
}

absl::StatusOr<Pass> ExhaustOrphans(db::Transaction& tx,
                                    const policy::Policy& defaults, int limit) {
  return Sweep{Finding(sql::QueueFindOrphans{.limit = limit}),
               Exhausting(Delivery::ENDPOINT_DELETED)}
      .Run(tx, defaults);
}

absl::StatusOr<Pass> GiveUp(db::Transaction& tx, const policy::Policy& defaults,
                            int limit) {
  return Sweep{Finding(sql::QueueFindHopeless{
                   .give_up_after = defaults.give_up_after, .limit = limit}),
               Exhausting(Delivery::GAVE_UP), &policy::EndpointState::Hopeless}
      .Run(tx, defaults);
}

}  // namespace postern::queue
