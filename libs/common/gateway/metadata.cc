#include "libs/common/gateway/metadata.h"

#include <absl/status/statusor.h>
#include <absl/strings/escaping.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_replace.h>
#include <absl/time/clock.h>
#include <absl/time/time.h>
#include <grpcpp/grpcpp.h>

#include <algorithm>
#include <cstdint>
#include <set>

#include "libs/common/domain/access/call.h"
#include "libs/common/domain/tenant.h"
#include "libs/common/platform/rpc/rpc.h"
#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"

namespace postern::gateway {
namespace {

// The metadata in which the gateway passes on its own caller's address.
constexpr const char* kClientIpMetadata = "postern-client-ip";

// Longer than the longest poll.
constexpr absl::Duration kLongestCall = absl::Minutes(1);

// All the X-Forwarded-For values of some HTTP headers or gRPC metadata, as one
// list.
std::string ForwardedFor(const auto& headers) {
  std::string list;
  const auto [first, last] = headers.equal_range("x-forwarded-for");
  for (auto header = first; header != last; ++header)
    list.append(",").append(header->second.data(), header->second.size());
  return list;
}

absl::StatusOr<std::optional<absl::Duration>> TimeoutOf(
    const http::Request& request) {
  if (!request.headers.contains("connect-timeout-ms")) return std::nullopt;
  int64_t millis = 0;
  if (!absl::SimpleAtoi(ToAbsl(request.Header("connect-timeout-ms")),
                        &millis) ||
      millis < 0)
    return Invalid("connect-timeout-ms: must be a number of milliseconds");
  return std::min(absl::Milliseconds(millis), kLongestCall);
}

// The service that owns the call judges them.
absl::StatusOr<std::set<std::string>> TenantsOf(const http::Request& request) {
  std::set<std::string> tenants;
  for (const auto& [name, value] : request.headers) {
    if (name == access::kTenantMetadata) tenants.insert(value);
    if (name != access::kBinaryTenantMetadata) continue;
    std::string decoded;
    if (!absl::Base64Unescape(value, &decoded))
      return Invalid("{}: is not base64", access::kBinaryTenantMetadata);
    tenants.insert(decoded);
  }
  for (const std::string& tenant : tenants)
    RETURN_IF_ERROR(
        CheckText(access::kTenantMetadata, tenant, kMaxTenantBytes));
  return tenants;
}

}  // namespace

absl::StatusOr<Preamble> Preamble::Of(const http::Request& request,
                                      const guard::TrustedProxies& proxies) {
  Preamble preamble;
  ASSIGN_OR_RETURN(preamble.timeout, TimeoutOf(request));
  ASSIGN_OR_RETURN(const rpc::Credential credential,
                   rpc::CredentialIn(request.Header("authorization")));
  ASSIGN_OR_RETURN(const std::set<std::string> tenants, TenantsOf(request));
  auto& metadata = preamble.metadata;
  metadata.emplace_back(
      "authorization",
      fmt::format("{} {}", tenants.empty() ? credential.scheme : rpc::kNarrowed,
                  credential.secret));
  // Binary metadata can hold any bytes.
  for (const std::string& tenant : tenants)
    metadata.emplace_back(access::kBinaryTenantMetadata, tenant);
  metadata.emplace_back(
      kClientIpMetadata,
      proxies.ClientOf(request.peer, ForwardedFor(request.headers)));
  return preamble;
}

void Preamble::GiveTo(grpc::ClientContext& context) const {
  for (const auto& [name, value] : metadata) context.AddMetadata(name, value);
  context.set_deadline(
      absl::ToChronoTime(absl::Now() + timeout.value_or(kLongestCall)));
}

rpc::Metadata Preamble::View() const {
  return {metadata.begin(), metadata.end()};
}

std::string ClientIp(const grpc::ServerContextBase& context,
                     const guard::TrustedProxies& proxies) {
  // Such as "ipv4:192.0.2.1:50000" or "ipv6:%5B2001:db8::1%5D:50000".
  const std::string peer = context.peer();
  if (peer.starts_with("ipv")) {
    const size_t start = peer.find(':') + 1;
    return proxies.ClientOf(
        absl::StrReplaceAll(peer.substr(start, peer.rfind(':') - start),
                            {{"%5B", ""}, {"%5D", ""}}),
        ForwardedFor(context.client_metadata()));
  }
  // Only this process's own calls are not over IP, so no caller can forge this.
  const auto given =
      rpc::ValuesOf(context.client_metadata(), {kClientIpMetadata});
  return given.empty() ? "" : std::string(given.front());
}

}  // namespace postern::gateway
