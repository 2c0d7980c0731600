#include "services/dispatcher/waiting_senders.h"

#include <algorithm>
#include <utility>

#include "libs/common/platform/status.h"

namespace postern::dispatcher {
namespace {

// With more, one lease could not serve them all, and they take turns instead.
constexpr size_t kMostHandedEndpoints = 256;
// A lease and its attempt count from the transaction's start.
constexpr std::chrono::milliseconds kOldestHandover(100);
constexpr std::chrono::milliseconds kLately(50);
constexpr std::chrono::milliseconds kLongestPatience(15);

}  // namespace

uint64_t WaitingSenders::Mark() {
  const std::lock_guard lock(mutex_);
  return notices_;
}

void WaitingSenders::Notify() {
  const std::lock_guard lock(mutex_);
  ++notices_;
  waiting_.clear();
  changed_.notify_all();
}

std::optional<WaitingSenders::Clock::time_point> WaitingSenders::Wait(
    uint64_t mark, const Poll& poll, const Taker& take) {
  Call call{take};
  std::unique_lock lock(mutex_);
  if (notices_ != mark) return std::nullopt;
  waiting_.push_back(&call);
  arrived_.notify_all();
  const auto ended = [&] {
    return notices_ != mark || call.stage != Call::kWaiting;
  };
  absl::Duration pause;
  do {
    lock.unlock();
    pause = poll();
    lock.lock();
  } while (pause > absl::ZeroDuration() &&
           !changed_.wait_for(lock, absl::ToChronoMicroseconds(pause), ended));
  waiting_.remove(&call);
  last_waited_ = Clock::now();
  changed_.wait(lock, [&] { return call.stage != Call::kBorrowed; });
  return call.leased_at;
}

bool WaitingSenders::KeepUp(Clock::duration patience) {
  std::unique_lock lock(mutex_);
  if (waiting_.empty() && Clock::now() > last_waited_ + kLately) return false;
  arrived_.wait_for(lock, patience, [&] { return !waiting_.empty(); });
  return true;
}

WaitingSenders::Call* WaitingSenders::Borrow() {
  const std::lock_guard lock(mutex_);
  if (waiting_.empty()) return nullptr;
  Call* call = waiting_.front();
  waiting_.pop_front();
  call->stage = Call::kBorrowed;
  return call;
}

void WaitingSenders::Return(Call& call,
                            std::optional<Clock::time_point> leased_at) {
  const std::lock_guard lock(mutex_);
  call.stage = Call::kReturned;
  call.leased_at = leased_at;
  changed_.notify_all();
}

Handover::~Handover() {
  if (committed_ && left_work_) senders_.Notify();
  if (borrowed_ != nullptr)
    senders_.Return(*borrowed_,
                    committed_ ? std::optional(began_) : std::nullopt);
}

void Handover::Expect(db::Transaction& tx,
                      std::span<const EndpointId> endpoints, bool locked) {
  if (!allowed_ || endpoints.empty() || endpoints.size() > kMostHandedEndpoints)
    return;
  // A sender that is leasing what the last fan-out left would miss this one
  // too, and so on for ever. Its lease takes a few times as long as this
  // transaction has so far, however far away the database is.
  using Clock = WaitingSenders::Clock;
  const Clock::duration patience =
      locked ? Clock::duration()
             : std::min<Clock::duration>(3 * (Clock::now() - began_),
                                         kLongestPatience);
  if (senders_.KeepUp(patience))
    candidates_ = queue::AskCandidates(tx, endpoints);
}

absl::Status Handover::Flush(db::Transaction& tx, queue::Writer& writer) {
  if (tried()) RETURN_IF_ERROR(Lease(tx, writer));
  RETURN_IF_ERROR(writer.Flush());
  left_work_ = std::ranges::any_of(writer.states(), [](const auto& item) {
    return item.second.RunAt() != absl::InfiniteFuture();
  });
  return absl::OkStatus();
}

// The call is borrowed only now that the states are locked, so that it does not
// wait for anyone's lock.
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
  borrowed_ = senders_.Borrow();
  if (borrowed_ == nullptr) return absl::OkStatus();
  return borrowed_->take(tx, writer, std::move(candidates));
}

}  // namespace postern::dispatcher
