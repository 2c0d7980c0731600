#include "services/dispatcher/waiting_listeners.h"

#include <set>
#include <tuple>
#include <vector>

#include "libs/common/platform/status.h"
#include "libs/common/store/queue/leases.h"

namespace postern::dispatcher {
namespace {

// Each holds one of the server's 1,024 threads, and senders need some too.
constexpr size_t kMostWaiting = 512;

}  // namespace

WaitingListeners::WaitingListeners(db::Database& db)
    : db_(db),
      loop_("listeners", {absl::Milliseconds(10), absl::Milliseconds(250)},
            [this] { return WakeReady(); }) {}

absl::StatusOr<std::shared_ptr<loop::Wakeup>> WaitingListeners::Add(
    EndpointId endpoint) {
  const std::lock_guard lock(mutex_);
  if (waiting_.size() >= kMostWaiting) {
    return absl::ResourceExhaustedError(fmt::format(
        "wait: {} listeners are waiting at this dispatcher already; try again",
        kMostWaiting));
  }
  const auto listener = waiting_.emplace(std::piecewise_construct,
                                         std::tuple(endpoint), std::tuple());
  return std::shared_ptr<loop::Wakeup>(&listener->second,
                                       [this, listener](loop::Wakeup*) {
                                         const std::lock_guard leaving(mutex_);
                                         waiting_.erase(listener);
                                       });
}

void WaitingListeners::Look() {
  const std::lock_guard lock(mutex_);
  if (!waiting_.empty()) loop_.Wake();
}

void WaitingListeners::WakeAll() {
  const std::lock_guard lock(mutex_);
  for (auto& [endpoint, wakeup] : waiting_) wakeup.Notify();
}

absl::StatusOr<loop::Progress> WaitingListeners::WakeReady() {
  std::set<EndpointId> wanted;
  std::unique_lock lock(mutex_);
  for (const auto& [endpoint, wakeup] : waiting_) wanted.insert(endpoint);
  lock.unlock();
  if (wanted.empty()) return loop::Progress::kIdle;
  ASSIGN_OR_RETURN(const std::vector<EndpointId> ready,
                   queue::FindClaimable(db_, wanted));

  lock.lock();
  // Only the listener that has waited longest is woken. If it leaves work, the
  // next look wakes another.
  for (const EndpointId endpoint : ready) {
    if (const auto [first, end] = waiting_.equal_range(endpoint); first != end)
      first->second.Notify();
  }
  return ready.empty() ? loop::Progress::kIdle : loop::Progress::kDone;
}

}  // namespace postern::dispatcher
