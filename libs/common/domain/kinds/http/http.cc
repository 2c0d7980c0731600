#include "libs/common/domain/kinds/http/http.h"

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>

#include "libs/common/domain/events/types.h"
#include "libs/common/domain/wire/profile.h"
#include "libs/common/domain/wire/request.h"
#include "libs/common/domain/wire/retry_after.h"
#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"
#include "postern/v1/endpoint.pb.h"

namespace postern::kinds::http {
namespace {

using internal::v1::Outcome;

constexpr size_t kMaxResponseBytes = 4'096;

class WebhookRenderer final : public Renderer {
 public:
  WebhookRenderer(const Destination& destination, std::string_view media_type)
      : url_(destination.endpoint.url()),
        internal_(destination.endpoint.internal()),
        writer_(destination.endpoint.wire_profile(), destination.secrets,
                destination.now, media_type) {}

  absl::Status Render(const wire::Webhook& webhook, Sources& /*sources*/,
                      internal::v1::SignedRequest& request) override {
    request.set_url(url_);
    request.set_internal(internal_);
    wire::WireRequest written = writer_.Write(webhook);
    for (std::string& header : written.headers)
      request.add_headers(std::move(header));
    request.set_body(std::move(written.body));
    return absl::OkStatus();
  }

 private:
  const std::string url_;
  const bool internal_;
  wire::RequestWriter writer_;
};

std::unique_ptr<Renderer> MakeJsonRenderer(const Destination& destination) {
  return MakeRenderer(destination, wire::kJsonType);
}

absl::Status Configure(const Draft& draft) {
  RETURN_IF_ERROR(ConfigureRequests(draft));
  return events::TidyTypePatterns(draft.endpoint);
}

}  // namespace

constinit const Kind kKind{
    .number = v1::Endpoint::HTTP,
    .noun = "an HTTP endpoint",
    .audience = Audience::kCustomers,
    .signs = true,
    .keeps_responses = true,
    .features = kEventFeatures,
    .configure = Configure,
    .make_renderer = MakeJsonRenderer,
    .interpret = Interpret,
    .show_body = wire::BodyOf,
};

absl::Status ConfigureRequests(const Draft& draft) {
  v1::Endpoint& endpoint = draft.endpoint;
  if (draft.guard != nullptr) {
    ASSIGN_OR_RETURN(
        *endpoint.mutable_url(),
        draft.guard->CheckUrl(endpoint.url(), endpoint.internal()));
  }
  return wire::CheckWireProfile(endpoint.wire_profile(), draft.secrets);
}

std::unique_ptr<Renderer> MakeRenderer(const Destination& destination,
                                       std::string_view media_type) {
  return std::make_unique<WebhookRenderer>(destination, media_type);
}

policy::Attempt Interpret(const Outcome& outcome, absl::Time now) {
  policy::Attempt attempt{
      .duration = absl::Milliseconds(std::max(outcome.duration_ms(), 0))};
  if (outcome.kind() == Outcome::ANSWERED) {
    attempt.status_code = std::clamp(outcome.status_code(), 0, 999);
    attempt.response =
        std::string_view(outcome.response()).substr(0, kMaxResponseBytes);
    if (attempt.status_code / 100 == 2) return attempt;
    attempt.error = fmt::format("HTTP {}", attempt.status_code);
  } else {
    attempt.refused = outcome.kind() == Outcome::REFUSED;
    attempt.error =
        outcome.error().empty() ? "no answer" : Printable(outcome.error(), 500);
  }
  attempt.retry_after = wire::ParseRetryAfter(outcome.retry_after(), now);
  return attempt;
}

}  // namespace postern::kinds::http
