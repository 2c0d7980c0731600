#include "services/sender/brokers/brokers.h"

#include <algorithm>
#include <chrono>
#include <system_error>
#include <utility>

#include "libs/common/domain/guard/broker_url.h"
#include "libs/common/platform/status.h"

namespace postern::sender {
namespace {

// As with HTTP, this is just under the minute of common load balancers.
constexpr std::chrono::seconds kLongestIdleCourier(55);

constexpr int kFewCouriers = 4;

}  // namespace

Brokers::Brokers(Egress egress, Lookup lookup, Resolver::Limits lookup_limits,
                 size_t most_couriers, ResultSink sink)
    : egress_(std::move(egress)),
      most_couriers_(most_couriers),
      sink_(std::move(sink)),
      resolver_(
          std::move(lookup), [] {}, lookup_limits),
      clients_(metrics::Gauge(
          "postern_sender_broker_clients",
          "Broker and mail endpoints that have a client of their own.")) {}

void Brokers::Submit(std::vector<Job> jobs) {
  const std::lock_guard lock(mutex_);
  for (Job& job : jobs) {
    std::variant<Courier*, Outcome> courier = CourierFor(job);
    if (auto* found = std::get_if<Courier*>(&courier)) {
      (*found)->Submit(std::move(job));
    } else if (tally_.Begin(job)) {
      tally_.End(job, std::get<Outcome>(std::move(courier)));
    }
  }
  if (tally_.size() > 0) sink_(tally_.Take());
}

void Brokers::GiveUp() {
  const std::lock_guard lock(mutex_);
  giving_up_ = true;
  for (auto next = couriers_.begin(); next != couriers_.end();)
    next = Dismiss(next);
}

loop::Progress Brokers::Pass() {
  const std::lock_guard lock(mutex_);
  const Clock::time_point stale = Clock::now() - kLongestIdleCourier;
  bool busy = false;
  for (auto next = couriers_.begin(); next != couriers_.end();) {
    const auto idle_since = next->second->IdleSince();
    if (!idle_since) next->second->Enforce();
    busy = busy || !idle_since;
    next = idle_since && *idle_since < stale ? Dismiss(next) : std::next(next);
  }
  std::erase_if(dismissed_, [](const std::unique_ptr<Courier>& courier) {
    courier->Enforce();
    return courier->stopped();
  });
  clients_.Set(static_cast<double>(couriers_.size()));
  return busy || !dismissed_.empty() ? loop::Progress::kDone
                                     : loop::Progress::kIdle;
}

std::variant<Courier*, Outcome> Brokers::CourierFor(const Job& job) {
  if (giving_up_) return ShuttingDown();
  const SignedRequest& request = job.request;
  if (job.connection == nullptr)
    return Failure(Outcome::RETURNED, "its lease came without a connection");
  const std::string& identity = job.connection->identity();
  if (const auto found = couriers_.find(identity); found != couriers_.end())
    return found->second.get();

  if (egress_.has_proxy() && !request.internal())
    return Failure(Outcome::REFUSED,
                   "url: egress_proxy is set, and carries only HTTP");
  const guard::Protocol protocol = guard::ProtocolOf(request.url()).value();
  absl::StatusOr<guard::BrokerUrl> url = guard::BrokerUrl::Admit(
      egress_.guard(), protocol, request.url(), request.internal());
  if (!url.ok())
    return Failure(Outcome::REFUSED, std::string(Message(url.status())));
  if (!HasRoomFor(*job.connection) && !DismissLongestIdle())
    return Failure(Outcome::RETURNED, "sender_max_brokers: all are busy");
  try {
    auto courier = std::make_unique<Courier>(
        protocol,
        std::make_unique<Line>(egress_, resolver_, *std::move(url),
                               job.connection),
        sink_);
    return (couriers_[identity] = std::move(courier)).get();
  } catch (const std::system_error& error) {
    return Failure(Outcome::RETURNED,
                   fmt::format("cannot start a thread: {}", error.what()));
  }
}

// The last eighth is for tenants that have few, so that one tenant's hanging
// brokers cannot take all.
bool Brokers::HasRoomFor(const Connection& connection) const {
  if (couriers_.size() < most_couriers_ - most_couriers_ / 8) return true;
  const auto is_theirs = [&](const auto& item) {
    return item.second->tenant_hash() == connection.tenant_hash();
  };
  return couriers_.size() < most_couriers_ &&
         std::ranges::count_if(couriers_, is_theirs) < kFewCouriers;
}

bool Brokers::DismissLongestIdle() {
  auto longest = couriers_.end();
  Clock::time_point earliest = Clock::time_point::max();
  for (auto next = couriers_.begin(); next != couriers_.end(); ++next) {
    const auto since = next->second->IdleSince();
    if (!since || *since >= earliest) continue;
    earliest = *since;
    longest = next;
  }
  if (longest == couriers_.end()) return false;
  Dismiss(longest);
  return true;
}

Brokers::Couriers::iterator Brokers::Dismiss(Couriers::iterator courier) {
  courier->second->Stop();
  dismissed_.push_back(std::move(courier->second));
  return couriers_.erase(courier);
}

}  // namespace postern::sender
