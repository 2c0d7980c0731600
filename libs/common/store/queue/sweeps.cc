#include "libs/common/store/queue/sweeps.h"

#include <absl/time/time.h>
#include <spdlog/spdlog.h>

#include <cstdint>
#include <functional>
#include <limits>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include "libs/common/domain/ids.h"
#include "libs/common/domain/kinds/kinds.h"
#include "libs/common/domain/policy/endpoint_state.h"
#include "libs/common/platform/db/locking.h"
#include "libs/common/platform/loop/loop.h"
#include "libs/common/platform/status.h"
#include "libs/common/store/entry_key.h"
#include "libs/common/store/queue/entry.h"
#include "libs/common/store/queue/isolation.h"
#include "libs/common/store/queue/sql.h"
#include "libs/common/store/queue/writer.h"
#include "postern/v1/delivery.pb.h"

namespace postern::queue {
namespace {

using v1::Delivery;

// Endpoints' states are usually locked for a few milliseconds.
constexpr absl::Duration kSweepLockTimeout = absl::Milliseconds(400);
// A pass searches again if it had to leave endpoints out, or if all that it
// found had changed meanwhile, since those entries may have filled its batch.
constexpr int kMostSearches = 4;
constexpr int kRetriesOfEndpoint = 16;

using Endpoints = std::set<EndpointId>;
using Found = absl::StatusOr<std::vector<EntryKey>>;

Found FindKeys(db::Transaction& tx, const auto& statement) {
  ASSIGN_OR_RETURN(const auto rows, tx.Query(statement));
  return rows.Map([](const auto& row) { return ToEntryKey(row); });
}

// Finds entries without locks, and then acts on those that have not changed in
// the meantime.
struct Sweep {
  std::function<Found(const Endpoints& except)> find;
  std::function<void(Writer&, Entry)> act;
  // It is asked once the endpoint's state is locked.
  std::function<bool(const policy::EndpointState&, absl::Time)> applies =
      [](const policy::EndpointState&, absl::Time) { return true; };
  // Whether an entry can stop matching and yet keep its key.
  bool find_again = false;
  // Whether it waits for locked endpoints once nothing else is left. It then
  // holds no other endpoint's lock.
  bool waits = true;
  // The most entries to act on, over all its searches.
  int64_t most = std::numeric_limits<int64_t>::max();

  absl::StatusOr<Pass> Run(db::Transaction& tx,
                           const policy::Policy& defaults) const {
    Pass pass;
    Endpoints except;
    absl::Status refusal;
    const auto work = [&](std::span<const EntryKey> keys,
                          db::IfLocked if_locked) -> absl::StatusOr<Endpoints> {
      Endpoints locked;
      const absl::Duration patience =
          if_locked == db::IfLocked::kWait ? kSweepLockTimeout : db::kNoWait;
      int64_t handled = 0;
      RETURN_IF_ERROR(tx.Try(patience, [&] {
        ASSIGN_OR_RETURN(Writer writer,
                         Writer::Open(tx, defaults, keys, if_locked));
        locked = PassedOver(keys, writer.states());
        ASSIGN_OR_RETURN(handled, Act(writer, keys, except, tx.now()));
        return absl::OkStatus();
      }));
      pass.handled += handled;
      return locked;
    };

    for (int searches = 0; searches < kMostSearches; ++searches) {
      ASSIGN_OR_RETURN(std::vector<EntryKey> keys, find(except));
      keys.resize(std::min<int64_t>(std::ssize(keys), most - pass.handled));
      if (keys.empty()) break;
      ASSIGN_OR_RETURN(Leftovers left,
                       WorkAroundFaults(keys, db::IfLocked::kSkip, work));
      refusal.Update(left.refusal);
      if (left.endpoints.empty() && pass.handled > 0) break;
      except.merge(left.endpoints);
    }
    if (waits && pass.handled == 0 && refusal.ok() && !except.empty()) {
      except.clear();
      ASSIGN_OR_RETURN(const std::vector<EntryKey> keys, find(except));
      const absl::Status status = work(keys, db::IfLocked::kWait).status();
      if (!absl::IsAborted(status)) RETURN_IF_ERROR(status);
    }
    // Failing would undo the work that was done.
    if (pass.handled == 0) RETURN_IF_ERROR(refusal);
    if (!refusal.ok())
      spdlog::error("a sweep left deliveries behind: {}", Message(refusal));
    if (pass.handled > 0) pass.progress = loop::Progress::kMore;
    return pass;
  }

  absl::StatusOr<int64_t> Act(Writer& writer, std::span<const EntryKey> found,
                              const Endpoints& except, absl::Time now) const {
    std::vector<EntryKey> keys(found.begin(), found.end());
    if (find_again) {
      ASSIGN_OR_RETURN(const std::vector<EntryKey> again, find(except));
      const std::set<EntryKey> still(again.begin(), again.end());
      std::erase_if(keys,
                    [&](const EntryKey& key) { return !still.contains(key); });
    }
    std::erase_if(keys, [&](const EntryKey& key) {
      return !writer.states().contains(key.endpoint) ||
             !applies(writer.StateOf(key), now);
    });
    ASSIGN_OR_RETURN(std::vector<Entry> entries, writer.Take(keys));
    for (Entry& entry : entries) act(writer, std::move(entry));
    RETURN_IF_ERROR(writer.Flush());
    return std::ssize(entries);
  }
};

// For a statement whose only other parameter is its limit.
template <typename Sql>
auto Finding(db::Transaction& tx, int limit) {
  return [&tx, limit](const Endpoints& except) {
    return FindKeys(tx, Sql{.except = except, .limit = limit});
  };
}

// Ids are random, so going round from a random one favours no endpoint.
Found FindDueOfEach(db::Transaction& tx, const Endpoints& except, int limit) {
  using Ids = std::numeric_limits<EndpointId>;
  const EndpointId start = RandomId();
  std::vector<EntryKey> keys;
  Endpoints served;
  for (const auto& [first, last] :
       {std::pair(start, Ids::max()), std::pair(Ids::min(), start - 1)}) {
    const int64_t room = limit - std::ssize(served);
    ASSIGN_OR_RETURN(
        const std::vector<EntryKey> more,
        FindKeys(tx, sql::QueueFindDueByEndpoint{.except = except,
                                                 .first = first,
                                                 .last = last,
                                                 .limit = room,
                                                 .share = kRetriesOfEndpoint}));
    for (const EntryKey& key : more) {
      keys.push_back(key);
      served.insert(key.endpoint);
    }
  }
  return keys;
}

auto Exhausting(Delivery::ExhaustedReason reason) {
  return [=](Writer& writer, const Entry& entry) {
    writer.Exhaust(entry, reason);
  };
}

void MakeReady(Writer& writer, Entry entry) {
  writer.Put(std::move(entry), Stage::kReady);
}

}  // namespace

absl::StatusOr<Pass> ReadyOldestRetries(db::Transaction& tx,
                                        const policy::Policy& defaults,
                                        int limit) {
  Sweep oldest{Finding<sql::QueueFindDue>(tx, limit), MakeReady};
  oldest.most = limit;
  return oldest.Run(tx, defaults);
}

absl::StatusOr<Pass> ReadyDueRetries(db::Transaction& tx,
                                     const policy::Policy& defaults,
                                     int limit) {
  ASSIGN_OR_RETURN(Pass pass, ReadyOldestRetries(tx, defaults, limit));
  if (pass.handled < limit) return pass;
  // The oldest may all be one tenant's.
  const auto find = [&](const Endpoints& except) {
    return FindDueOfEach(tx, except, limit);
  };
  const Sweep of_each{.find = find, .act = MakeReady, .waits = false};
  ASSIGN_OR_RETURN(const Pass second, of_each.Run(tx, defaults));
  pass.handled += second.handled;
  return pass;
}

absl::StatusOr<Pass> RescueStranded(db::Transaction& tx,
                                    const policy::Policy& defaults, int limit) {
  const auto rescue = [](Writer& writer, Entry entry) {
    spdlog::warn("{}: its lease ran out unreported",
                 DeliveryId{entry.event, entry.endpoint}.ToString());
    writer.Rescue(std::move(entry));
  };
  // A listener may extend its lease until the endpoint's state is locked.
  return Sweep{.find = Finding<sql::QueueFindStranded>(tx, limit),
               .act = rescue,
               .find_again = true}
      .Run(tx, defaults);
}

absl::StatusOr<Pass> ExhaustExpired(db::Transaction& tx,
                                    const policy::Policy& defaults, int limit) {
  return Sweep{Finding<sql::QueueFindExpired>(tx, limit),
               Exhausting(Delivery::EVENT_EXPIRED)}
      .Run(tx, defaults);
}

absl::StatusOr<Pass> ExhaustOrphans(db::Transaction& tx,
                                    const policy::Policy& defaults, int limit) {
  return Sweep{Finding<sql::QueueFindOrphans>(tx, limit),
               Exhausting(Delivery::ENDPOINT_DELETED)}
      .Run(tx, defaults);
}

absl::StatusOr<Pass> GiveUp(db::Transaction& tx, const policy::Policy& defaults,
                            int limit) {
  const auto find = [&](const Endpoints& except) {
    return FindKeys(
        tx, sql::QueueFindHopeless{.except = except,
                                   .give_up_after = defaults.give_up_after,
                                   .limit = limit});
  };
  return Sweep{find, Exhausting(Delivery::GAVE_UP),
               &policy::EndpointState::Hopeless}
      .Run(tx, defaults);
}

absl::StatusOr<Pass> ExhaustTooOld(db::Transaction& tx,
                                   const policy::Policy& defaults,
                                   absl::Duration age, int limit) {
  const std::vector<int64_t> for_customers = kinds::ForCustomers();
  const auto find = [&](const Endpoints& except) {
    return FindKeys(tx, sql::QueueFindTooOld{.age = age,
                                             .except = except,
                                             .kinds = for_customers,
                                             .limit = limit});
  };
  return Sweep{find, Exhausting(Delivery::TOO_OLD)}.Run(tx, defaults);
}

}  // namespace postern::queue
