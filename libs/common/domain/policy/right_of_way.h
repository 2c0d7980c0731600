#pragma once

#include <absl/time/time.h>

#include <cstdint>
#include <map>
#include <mutex>
#include <set>
#include <string>

namespace postern::policy {

// Tenants by their keys.
using Tenants = std::set<std::string, std::less<>>;

// Lets one tenant's burst overtake another's flood. With even shares of a full
// machine, the burst would go at half its speed or less.
//
// Only tenants that are behind, and are being served in bulk, take part. Among
// those, one that has been served far more yields to one that has been served
// little. Tenants yield for at most kLongestYield at a time and a fifth of the
// time in all, so a burst that cannot use the room costs them little.
// Thread-safe.
class RightOfWay {
 public:
  static constexpr absl::Duration kLongestYield = absl::Seconds(5);

  // Tells it of a lease to a tenant that is behind.
  void OnLeased(const std::string& tenant, int deliveries, absl::Time now);

  // Tells it of a tenant's part in a claim, where a burst shows first. That
  // puts it ahead only once, until its leases show that it is behind.
  void OnClaimed(const std::string& tenant, int events, absl::Time now);

  // The tenants that should get no more than a trickle now.
  Tenants Yielding(absl::Time now);

 private:
  // A stretch of time in which a tenant has been behind.
  struct Run {
    int64_t served = 0;
    absl::Time last_seen;
    absl::Time ahead_until = absl::InfinitePast();
  };

  // Puts a run ahead of the others, if it is a burst.
  void Consider(Run& run, absl::Time now);
  // Spends credit so that tenants yield until `end`, if there is enough.
  bool Afford(absl::Time end, absl::Time now);

  std::mutex mutex_;
  std::map<std::string, Run> runs_;
  absl::Time paid_until_ = absl::InfinitePast();
  // When the credit that has been spent will have been earned again.
  absl::Time repaid_at_ = absl::InfinitePast();
};

}  // namespace postern::policy
