#include "libs/common/domain/kinds/http/shown_headers.h"

#include <set>
#include <string_view>

#include "libs/common/domain/kinds/http/http.h"
#include "libs/common/domain/wire/profile.h"
#include "libs/common/domain/wire/traceparent.h"

namespace postern::kinds::http {
namespace {

constexpr std::string_view kMasked = "[masked]";

class NoSources final : public Sources {
  absl::StatusOr<std::vector<v1::AuditEntry>> ReadAuditEntries(
      const audit::ChainId& /*chain*/, int64_t /*first*/,
      int64_t /*last*/) override {
    return absl::UnimplementedError("an HTTP endpoint gets no audit entries");
  }
};

}  // namespace

std::vector<std::string> ShowHeaders(const Destination& destination,
                                     const wire::Webhook& webhook) {
  const v1::WireProfile& profile = destination.endpoint.wire_profile();
  std::set<std::string> secret{wire::StandardHeader(profile, "signature")};
  for (const v1::Signature& signature : profile.signatures())
    secret.insert(signature.header());
  for (const auto& [name, value] : destination.secrets.headers())
    secret.insert(name);

  // Only the signatures depend on the payload. The dispatcher may have put a
  // span of its own in a sampled traceparent.
  wire::Webhook hollow = webhook;
  hollow.payload = "null";
  std::string traceparent;
  if (const auto parent = wire::Traceparent::IfSampled(webhook.traceparent))
    hollow.traceparent = traceparent = parent->With("[span]");
  NoSources sources;
  internal::v1::SignedRequest request;
  kKind.make_renderer(destination)
      ->Render(hollow, sources, request)
      .IgnoreError();

  std::vector<std::string> shown;
  for (const std::string& header : request.headers()) {
    const std::string name = header.substr(0, header.find(':'));
    shown.push_back(secret.contains(name) ? fmt::format("{}: {}", name, kMasked)
                                          : header);
  }
  if (destination.endpoint.has_oauth2())
    shown.push_back(fmt::format("authorization: {}", kMasked));
  return shown;
}

}  // namespace postern::kinds::http
