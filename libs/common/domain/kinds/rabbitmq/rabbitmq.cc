#include "libs/common/domain/kinds/rabbitmq/rabbitmq.h"

#include <array>
#include <string>
#include <utility>

#include "libs/common/domain/kinds/credentials.h"
#include "libs/common/domain/kinds/messages.h"
#include "libs/common/domain/kinds/outcome.h"
#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"

namespace postern::kinds::rabbitmq {
namespace {

// AMQP gives each name a length of one byte.
constexpr size_t kNameBytes = 255;

constexpr auto kOptionFields = std::to_array<std::string_view>(
    {"login", "rabbitmq", "tls", "transformation"});

constexpr std::array kFeatures{Feature{.name = "rabbitmq",
                                       .noun = "a RabbitMQ endpoint",
                                       .needs_extended_sender = true},
                               kChannels, kTransformation};

absl::Status CheckVirtualHost(std::string_view name) {
  return CheckText("its virtual host", name, kNameBytes);
}

absl::Status Configure(const Draft& draft) {
  v1::Endpoint& endpoint = draft.endpoint;
  RETURN_IF_ERROR(
      ConfigureBroker(draft, guard::Protocol::kAmqp, CheckVirtualHost));
  if (!endpoint.has_login()) return Invalid("login.username: is required");
  RETURN_IF_ERROR(CheckPlainLogin(kKind, endpoint));
  if (endpoint.has_rabbitmq()) {
    v1::RabbitMq& route = *endpoint.mutable_rabbitmq();
    RETURN_IF_ERROR(TidyLine("rabbitmq.exchange", *route.mutable_exchange(),
                             kNameBytes, false));
    RETURN_IF_ERROR(TidyLine("rabbitmq.routing_key",
                             *route.mutable_routing_key(), kNameBytes, false));
  }
  return ConfigureMessages(kKind, draft);
}

class PublishRenderer final : public MessageRenderer {
 public:
  explicit PublishRenderer(const Destination& destination)
      : MessageRenderer(destination),
        routing_key_(destination.endpoint.rabbitmq().routing_key()) {}

 private:
  absl::Status Wrap(const wire::Webhook& webhook, SignedMessage message,
                    internal::v1::SignedRequest& request) override {
    request.set_key(routing_key_.empty() ? std::string(webhook.type)
                                         : routing_key_);
    return MessageRenderer::Wrap(webhook, std::move(message), request);
  }

  const std::string routing_key_;
};

}  // namespace

constinit const Kind kKind{
    .number = v1::Endpoint::RABBITMQ,
    .noun = "a RabbitMQ endpoint",
    .audience = Audience::kCustomers,
    .signs = true,
    .option_fields = kOptionFields,
    .features = kFeatures,
    .configure = Configure,
    .make_renderer = Make<PublishRenderer>,
    .interpret = Interpret,
    .show_body = ShowMessageBody,
};

}  // namespace postern::kinds::rabbitmq
