#include "services/dispatcher/handover.h"

#include <algorithm>
#include <chrono>
#include <optional>
#include <utility>

#include "libs/common/domain/kinds/kinds.h"
#include "libs/common/platform/status.h"

namespace postern::dispatcher {
namespace {

// With more, one lease could not serve them all, and they take turns instead.
constexpr size_t kMostHandedEndpoints = 256;
// A lease and its attempt count from the transaction's start.
constexpr std::chrono::milliseconds kOldestHandover(100);
constexpr std::chrono::milliseconds kLongestPatience(15);

}  // namespace

Handover::~Handover() {
  if (committed_ && left_work_) senders_.Notify();
  if (borrowed_ != nullptr)
    senders_.Return(*borrowed_,
                    committed_ ? std::optional(began_) : std::nullopt);
}

// A sender that is leasing what the last fan-out left would miss this one too,
// and so on for ever. Its lease takes a few times as long as this transaction
// has so far, however far away the database is.
void Handover::AwaitSender() {
  using Clock = WaitingSenders::Clock;
  if (allowed_ && senders_.KeepUp()) {
    senders_.AwaitAny(std::min<Clock::duration>(3 * (Clock::now() - began_),
                                                kLongestPatience));
  }
}

void Handover::Expect(db::Transaction& tx,
                      std::span<const EndpointId> endpoints) {
  if (allowed_ && !endpoints.empty() &&
      endpoints.size() <= kMostHandedEndpoints && senders_.KeepUp())
    candidates_ = queue::AskCandidates(tx, endpoints);
}

absl::Status Handover::Flush(db::Transaction& tx, queue::Writer& writer) {
  if (tried()) RETURN_IF_ERROR(Lease(tx, writer));
  RETURN_IF_ERROR(writer.Flush());
  left_work_ = std::ranges::any_of(writer.states(), [](const auto& item) {
    return !kinds::Of(item.second.kind).pulled &&
           item.second.RunAt() != absl::InfiniteFuture();
  });
  return absl::OkStatus();
}

// The call is borrowed only now that the states are locked, so that it does not
// wait for those locks.
absl::Status Handover::Lease(db::Transaction& tx, queue::Writer& writer) {
  RETURN_IF_ERROR(writer.WriteEntries());
  ASSIGN_OR_RETURN(std::vector<queue::Candidate> candidates, candidates_());
  std::erase_if(candidates, [&](const queue::Candidate& candidate) {
    const auto state = writer.states().find(candidate.id);
    return state == writer.states().end() || state->second.Room(tx.now()) == 0;
  });
  if (candidates.empty() ||
      WaitingSenders::Clock::now() > began_ + kOldestHandover)
    return absl::OkStatus();
  // A sender that has just been given leases is back within this time.
  senders_.AwaitAny(std::chrono::milliseconds(1));
  borrowed_ = senders_.Borrow();
  if (borrowed_ == nullptr) return absl::OkStatus();
  return borrowed_->take(tx, writer, std::move(candidates));
}

}  // namespace postern::dispatcher
