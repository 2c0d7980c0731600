#include "libs/common/platform/db/watchdog.h"

#include <sys/socket.h>

namespace postern::db {

Watchdog::Watchdog()
    : loop_("watchdog", {absl::Seconds(1), absl::Seconds(1)},
            [this] { return CutOverdue(); }) {
  loop_.Start();
}

std::list<Watchdog::Watch>::iterator Watchdog::Begin(int socket,
                                                     absl::Duration limit) {
  const auto deadline =
      std::chrono::steady_clock::now() + absl::ToChronoMicroseconds(limit);
  const std::lock_guard lock(mutex_);
  return watches_.insert(watches_.end(), {socket, deadline});
}

void Watchdog::End(std::list<Watch>::iterator watch) {
  const std::lock_guard lock(mutex_);
  watches_.erase(watch);
}

loop::Progress Watchdog::CutOverdue() {
  const std::lock_guard lock(mutex_);
  for (const Watch& watch : watches_) {
    if (watch.deadline < std::chrono::steady_clock::now())
      shutdown(watch.socket, SHUT_RDWR);
  }
  return loop::Progress::kIdle;
}

}  // namespace postern::db
