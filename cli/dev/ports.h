#pragma once

#include <absl/status/statusor.h>

#include <vector>

#include "cli/descriptor.h"

namespace postern::cli {

// Holds loopback ports for children. Each is bound but never listened on, so a
// child can take it with SO_REUSEADDR, yet the kernel gives it to no one else,
// even while the child restarts.
class Ports {
 public:
  explicit Ports(bool random) : random_(random) {}

  // Returns `usual`, or any free port if they are to be random.
  absl::StatusOr<int> Reserve(int usual);

 private:
  const bool random_;
  std::vector<Descriptor> sockets_;
};

}  // namespace postern::cli
