#include "libs/common/domain/kinds/messages.h"

#include "libs/common/domain/events/types.h"
#include "libs/common/domain/kinds/connection.h"
#include "libs/common/domain/wire/profile.h"
#include "libs/common/platform/status.h"

namespace postern::kinds {

absl::Status ConfigureMessages(const Kind& kind, const Draft& draft) {
  RETURN_IF_ERROR(
      CheckAbsent(kind, {{"headers", !draft.secrets.headers().empty()}}));
  v1::WireProfile& profile = *draft.endpoint.mutable_wire_profile();
  if (profile.type_header().empty()) profile.set_type_header("webhook-type");
  RETURN_IF_ERROR(wire::CheckWireProfile(profile, draft.secrets));
  return events::TidyTypePatterns(draft.endpoint);
}

absl::Status ConfigureBroker(const Draft& draft, guard::Protocol protocol,
                             absl::Status (*check_path)(std::string_view)) {
  v1::Endpoint& endpoint = draft.endpoint;
  if (draft.guard != nullptr) {
    ASSIGN_OR_RETURN(
        const guard::BrokerUrl url,
        guard::BrokerUrl::Admit(*draft.guard, protocol, endpoint.url(),
                                endpoint.internal()));
    RETURN_IF_ERROR(Annotate("url", check_path(url.path)));
    endpoint.set_url(url.text);
  }
  return ConfigureConnection(draft, guard::UsesTls(endpoint.url()));
}

absl::Status CheckPlainLogin(const Kind& kind, const v1::Endpoint& endpoint) {
  if (endpoint.login().mechanism() <= v1::Login::PLAIN) return absl::OkStatus();
  return Invalid("login.mechanism: {} takes only PLAIN", kind.noun);
}

MessageRenderer::MessageRenderer(const Destination& destination)
    : url_(destination.endpoint.url()),
      internal_(destination.endpoint.internal()),
      writer_(destination.endpoint.wire_profile(), destination.secrets,
              destination.now) {}

absl::Status MessageRenderer::Render(const wire::Webhook& webhook,
                                     Sources& /*sources*/,
                                     internal::v1::SignedRequest& request) {
  wire::WireRequest written = writer_.Write(webhook);
  SignedMessage message{.body = std::move(written.body)};
  for (const std::string& header : written.headers) {
    const size_t colon = header.find(':');
    std::string name = header.substr(0, colon);
    if (name != "content-type" && name != "user-agent")
      message.attributes.emplace_back(std::move(name),
                                      header.substr(colon + 2));
  }
  request.set_url(url_);
  request.set_internal(internal_);
  return Wrap(webhook, std::move(message), request);
}

absl::Status MessageRenderer::Wrap(const wire::Webhook& /*webhook*/,
                                   SignedMessage message,
                                   internal::v1::SignedRequest& request) {
  for (auto& [name, value] : message.attributes)
    request.add_headers(std::move(name.append(": ").append(value)));
  request.set_body(std::move(message.body));
  return absl::OkStatus();
}

std::string ShowMessageBody(const v1::Endpoint& /*endpoint*/,
                            const wire::Webhook& webhook) {
  return wire::BodyOf(webhook);
}

}  // namespace postern::kinds
