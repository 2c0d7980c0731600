#pragma once

#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>
#include <variant>
#include <vector>

#include "libs/common/platform/loop/loop.h"
#include "libs/common/platform/metrics/metrics.h"
#include "services/sender/brokers/courier.h"
#include "services/sender/egress.h"
#include "services/sender/job.h"
#include "services/sender/resolver.h"
#include "services/sender/tally.h"

namespace postern::sender {

// Turns each job for a broker or a mail server into exactly one result. Their
// libraries block, so each busy endpoint has a courier, and no two share a
// connection. Thread-safe.
class Brokers {
 public:
  Brokers(Egress egress, Lookup lookup, Resolver::Limits lookup_limits,
          size_t most_couriers, ResultSink sink);
  ~Brokers() { GiveUp(); }

  // Never blocks.
  void Submit(std::vector<Job> jobs);

  // Ends every job as RETURNED, those submitted later included.
  void GiveUp();

  // Holds couriers to their deadlines, and dismisses those that are long idle.
  loop::Progress Pass();

 private:
  using Couriers = std::unordered_map<std::string, std::unique_ptr<Courier>>;

  std::variant<Courier*, Outcome> CourierFor(const Job& job);
  bool HasRoomFor(const Connection& connection) const;
  bool DismissLongestIdle();
  Couriers::iterator Dismiss(Couriers::iterator courier);

  const Egress egress_;
  const size_t most_couriers_;
  const ResultSink sink_;
  Resolver resolver_;
  prometheus::Gauge& clients_;

  std::mutex mutex_;
  bool giving_up_ = false;
  Tally tally_;
  // By their connections' identities.
  Couriers couriers_;
  // These wait for their threads to end.
  std::list<std::unique_ptr<Courier>> dismissed_;
};

}  // namespace postern::sender
