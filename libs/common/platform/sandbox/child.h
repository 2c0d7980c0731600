#pragma once

#include <absl/status/statusor.h>
#include <absl/time/time.h>
#include <sys/types.h>

#include <utility>

#include "libs/common/platform/sandbox/frames.h"

namespace postern::sandbox {

// A postern-sandbox process, from beside this program. It is started when it is
// needed, and again whenever it has died. For one thread.
class Child {
 public:
  explicit Child(bool low_priority);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child() { Kill(); }

  // As sandbox::Call. UNAVAILABLE if no child can be started.
  absl::StatusOr<Frames> Call(const Frames& request);

  // How much more CPU the calls since this was last asked took than ordinary
  // code would have. It is negative if they took less.
  absl::Duration TakeExcess() { return std::exchange(excess_, {}); }

 private:
  absl::Status Start();
  // Returns the signal that ended it, or zero.
  int Kill();

  const bool low_priority_;
  pid_t pid_ = -1;
  int socket_ = -1;
  absl::Duration excess_;
};

}  // namespace postern::sandbox
