#pragma once

#include <absl/status/statusor.h>

#include <chrono>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "libs/common/domain/guard/address.h"
#include "services/sender/job.h"

namespace postern::sender {

// Finds at least one address for a name, however long that takes.
// RESOURCE_EXHAUSTED means that the fault is this process's, not the name's.
// UNAVAILABLE means that a name server failed, which may be ours or the name's.
using Lookup = std::function<absl::StatusOr<std::vector<guard::Address>>(
    const std::string&)>;

// The Lookup that asks getaddrinfo.
absl::StatusOr<std::vector<guard::Address>> SystemLookup(
    const std::string& host);

// A name that no customer controls. A resolver that says anything definite of
// it, even that it does not exist, is working. Nothing connects to it.
inline constexpr std::string_view kControlName = "a.root-servers.net.";

// Looks names up in the background and remembers the answers. Thread-safe.
//
// It stands in for libcurl's resolver, which blocks every transfer when it has
// to abandon a lookup. Here a lookup has a detached thread that nothing waits
// for, and a name has one lookup at a time.
//
// A lookup fails or hangs in the same way whether our resolver or the name's
// own server is down. So the name is blamed only once a lookup of kControlName
// has shown that ours works. Otherwise the obstacle is RETURNED.
class Resolver {
 public:
  struct Limits {
    int lookups = 256;
    size_t names = 16'384;

    // getaddrinfo tells no time to live. An answer is used for up to twice
    // this long, and is renewed in the background during the second half.
    Clock::duration answer_life = std::chrono::seconds(30);
    Clock::duration failure_life = std::chrono::seconds(1);
  };

  // `on_progress` is called from another thread whenever a lookup ends, but
  // not once the resolver is destroyed. `lookup` may outlive the resolver.
  Resolver(Lookup lookup, std::function<void()> on_progress, Limits limits);
  ~Resolver();

  // Never blocks. After a temporary obstacle, ask again on `on_progress`.
  std::variant<std::vector<guard::Address>, Obstacle> Find(
      const std::string& host);

  // Tests the resolver if a lookup is taking long. Call it often while
  // requests wait for one. Never blocks.
  void CheckIfSlow();

 private:
  struct State;

  bool StartLookup(const std::string& host);

  const std::shared_ptr<State> state_;
};

}  // namespace postern::sender
