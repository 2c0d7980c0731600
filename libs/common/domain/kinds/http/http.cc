#include "libs/common/domain/kinds/http/http.h"

#include <absl/strings/match.h>

#include <array>
#include <string>
#include <string_view>
#include <utility>

#include "libs/common/domain/events/types.h"
#include "libs/common/domain/guard/url.h"
#include "libs/common/domain/kinds/connection.h"
#include "libs/common/domain/kinds/http/oauth2.h"
#include "libs/common/domain/kinds/http/shown_headers.h"
#include "libs/common/domain/kinds/outcome.h"
#include "libs/common/domain/wire/cloud_event.h"
#include "libs/common/domain/wire/profile.h"
#include "libs/common/domain/wire/request.h"
#include "libs/common/platform/status.h"
#include "postern/v1/endpoint.pb.h"

namespace postern::kinds::http {
namespace {

using v1::Endpoint;

constexpr auto kOptionFields = std::to_array<std::string_view>(
    {"cloudevents", "oauth2", "tls", "transformation"});

constexpr std::array kFeatures{
    kChannels, kTls, kTransformation,
    Feature{.name = "oauth2",
            .noun = "an endpoint with OAuth2",
            .used_by =
                [](const Endpoint& endpoint) { return endpoint.has_oauth2(); },
            .needs_extended_sender = true},
    Feature{.name = "cloudevents",
            .noun = "an endpoint that takes CloudEvents",
            .used_by =
                [](const Endpoint& endpoint) {
                  return endpoint.cloudevents() !=
                         Endpoint::CLOUD_EVENTS_UNSPECIFIED;
                },
            .needs_extended_sender = true}};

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
    if (const auto* made = webhook.transformed) {
      request.set_method(made->method());
      if (made->endpoint_url() == url_) request.set_url(made->url());
    }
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

class CloudEventRenderer final : public Renderer {
 public:
  explicit CloudEventRenderer(const Destination& destination)
      : structured_(destination.endpoint.cloudevents() == Endpoint::STRUCTURED),
        environment_(destination.endpoint.environment()),
        webhooks_(destination,
                  structured_ ? wire::kCloudEventType : wire::kJsonType) {}

  absl::Status Render(const wire::Webhook& webhook, Sources& sources,
                      internal::v1::SignedRequest& request) override {
    wire::Webhook bare = webhook;
    bare.bare_payload = true;
    std::string event;
    if (structured_) {
      bare.payload = event = wire::StructuredCloudEvent(webhook, environment_);
    } else {
      for (std::string& header : wire::CloudEventHeaders(webhook, environment_))
        request.add_headers(std::move(header));
    }
    return webhooks_.Render(bare, sources, request);
  }

 private:
  const bool structured_;
  const std::string environment_;
  WebhookRenderer webhooks_;
};

std::unique_ptr<Renderer> MakeJsonRenderer(const Destination& destination) {
  return destination.endpoint.cloudevents() ==
                 Endpoint::CLOUD_EVENTS_UNSPECIFIED
             ? MakeRenderer(destination, wire::kJsonType)
             : Make<CloudEventRenderer>(destination);
}

std::string ShowBody(const Endpoint& endpoint, const wire::Webhook& webhook) {
  if (endpoint.cloudevents() == Endpoint::STRUCTURED)
    return wire::StructuredCloudEvent(webhook, endpoint.environment());
  return endpoint.cloudevents() == Endpoint::BINARY
             ? std::string(webhook.payload)
             : wire::BodyOf(webhook);
}

absl::Status CheckCloudEvents(const Endpoint& endpoint) {
  if (!Endpoint::CloudEvents_IsValid(endpoint.cloudevents()))
    return Invalid("cloudevents: is not STRUCTURED or BINARY");
  if (endpoint.cloudevents() != Endpoint::CLOUD_EVENTS_UNSPECIFIED &&
      endpoint.wire_profile().bare_payload())
    return Invalid("cloudevents: cannot go with wire_profile.bare_payload");
  return absl::OkStatus();
}

// Custom headers must not stand beside those that a feature writes.
absl::Status CheckHeaders(const Endpoint& endpoint,
                          const internal::v1::EndpointSecrets& secrets) {
  for (const auto& [name, value] : secrets.headers()) {
    if (endpoint.has_oauth2() && absl::EqualsIgnoreCase(name, "authorization"))
      return Invalid("headers: \"{}\" is written by oauth2", name);
    if (endpoint.cloudevents() == Endpoint::BINARY &&
        absl::StartsWithIgnoreCase(name, "ce-"))
      return Invalid(
          "headers: those that begin ce- are written by cloudevents");
  }
  return absl::OkStatus();
}

absl::Status Configure(const Draft& draft) {
  const Endpoint& endpoint = draft.endpoint;
  RETURN_IF_ERROR(ConfigureRequests(draft));
  RETURN_IF_ERROR(CheckCloudEvents(endpoint));
  RETURN_IF_ERROR(CheckHeaders(endpoint, draft.secrets));
  if (endpoint.has_oauth2()) RETURN_IF_ERROR(PrepareOAuth2(draft));
  RETURN_IF_ERROR(ConfigureConnection(draft, guard::UsesTls(endpoint.url())));
  if (endpoint.has_oauth2()) RETURN_IF_ERROR(CheckOAuth2Credential(draft));
  return events::TidyTypePatterns(draft.endpoint);
}

absl::Status CheckAddedHeaders(const Endpoint& endpoint,
                               const internal::v1::EndpointSecrets& secrets) {
  RETURN_IF_ERROR(wire::CheckWireProfile(endpoint.wire_profile(), secrets));
  return CheckHeaders(endpoint, secrets);
}

}  // namespace

constinit const Kind kKind{
    .number = Endpoint::HTTP,
    .noun = "an HTTP endpoint",
    .audience = Audience::kCustomers,
    .signs = true,
    .keeps_responses = true,
    .option_fields = kOptionFields,
    .features = kFeatures,
    .configure = Configure,
    .check_headers = CheckAddedHeaders,
    .make_renderer = MakeJsonRenderer,
    .interpret = Interpret,
    .show_body = ShowBody,
    .show_headers = ShowHeaders,
};

absl::Status ConfigureRequests(const Draft& draft) {
  Endpoint& endpoint = draft.endpoint;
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

}  // namespace postern::kinds::http
