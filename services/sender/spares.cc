#include "services/sender/spares.h"

#include <fmt/core.h>
#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include <chrono>
#include <utility>

namespace postern::sender {
namespace {

// Just under the minute after which common load balancers close a connection.
constexpr std::chrono::seconds kLongestIdle(55);

v1::Tls TlsOf(const Job& job) {
  v1::Tls tls = job.connection ? job.connection->tls() : v1::Tls();
  if (job.trusts_bundle) tls.clear_ca_certificates();
  return tls;
}

// Internal endpoints may reach other addresses, and bypass the proxy.
std::string OriginOf(const Job& job, const guard::Destination& target) {
  const bool apart = job.connection && job.connection->has_tls();
  return fmt::format("{:d}{:d}{:d}{}:{} {}", target.internal, job.trusts_bundle,
                     target.url.https, target.url.host, target.url.port,
                     apart ? job.connection->identity() : "");
}

}  // namespace

std::unique_ptr<Exchange> Spares::Take(const Job& job,
                                       const guard::Destination& target,
                                       const Route& route) {
  const Clock::time_point now = Clock::now();
  std::unique_ptr<Exchange> exchange = TakeNewest(OriginOf(job, target));
  if (exchange == nullptr || !exchange->Follows(route, now) ||
      exchange->created_at() < bundle_changed_at_) {
    exchange = std::make_unique<Exchange>(egress_, TlsOf(job));
  }
  exchange->SetMaxCaCacheAge(bundle_.MaxCacheAge(now));
  return exchange;
}

std::unique_ptr<Exchange> Spares::TakeNewest(const std::string& origin) {
  const auto found = by_origin_.find(origin);
  if (found == by_origin_.end()) return nullptr;
  const auto newest = found->second.back();
  std::unique_ptr<Exchange> exchange = std::move(newest->exchange);
  all_.erase(newest);
  found->second.pop_back();
  if (found->second.empty()) by_origin_.erase(found);
  return exchange;
}

void Spares::Keep(const Job& job, const guard::Destination& target,
                  std::unique_ptr<Exchange> exchange) {
  const auto spare = all_.insert(
      all_.end(), {OriginOf(job, target), Clock::now(), std::move(exchange)});
  by_origin_[spare->origin].push_back(spare);
}

void Spares::Trim() {
  const Clock::time_point now = Clock::now();
  if (bundle_.Changed(now)) {
    spdlog::info("the trusted authorities have changed");
    bundle_changed_at_ = now;
  }

  const Clock::time_point stale = now - kLongestIdle;
  while (!all_.empty() && (all_.size() > most_ || all_.front().since < stale)) {
    const auto found = by_origin_.find(all_.front().origin);
    found->second.pop_front();
    if (found->second.empty()) by_origin_.erase(found);
    all_.pop_front();
  }
}

}  // namespace postern::sender
