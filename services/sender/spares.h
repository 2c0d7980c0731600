#pragma once

#include <deque>
#include <list>
#include <memory>
#include <string>
#include <unordered_map>

#include "libs/common/domain/guard/guard.h"
#include "libs/common/platform/text.h"
#include "services/sender/ca_bundle.h"
#include "services/sender/egress.h"
#include "services/sender/exchange.h"
#include "services/sender/job.h"

namespace postern::sender {

// Keeps idle exchanges, and with them their connections, by origin and, for an
// endpoint with its own TLS settings, by that endpoint too. libcurl's
// own pool is a list that every request walks, which triples a request's cost
// at a few thousand connections. For one thread; `egress` must outlive it.
class Spares {
 public:
  Spares(const Egress& egress, size_t most)
      : egress_(egress), most_(most), bundle_(egress.ca_bundle()) {}

  // The exchange that last served `target`'s origin, or a new one if that one
  // does not follow `route` or is older than the trusted authorities.
  std::unique_ptr<Exchange> Take(const Job& job,
                                 const guard::Destination& target,
                                 const Route& route);

  void Keep(const Job& job, const guard::Destination& target,
            std::unique_ptr<Exchange> exchange);

  // Closes those that are too many or have been idle too long, oldest first.
  // Call it often, because it also looks for a change of the authorities.
  void Trim();

 private:
  struct Spare {
    std::string origin;
    Clock::time_point since;
    std::unique_ptr<Exchange> exchange;
  };

  // Null if the origin has none.
  std::unique_ptr<Exchange> TakeNewest(const std::string& origin);

  const Egress& egress_;
  const size_t most_;
  CaBundleWatch bundle_;

  // An exchange from before this may hold a connection or a TLS session that
  // only the earlier authorities vouched for.
  Clock::time_point bundle_changed_at_;

  // Both oldest first.
  std::list<Spare> all_;
  std::unordered_map<std::string, std::deque<std::list<Spare>::iterator>>
      by_origin_;
};

}  // namespace postern::sender
