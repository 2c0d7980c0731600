#include "libs/common/domain/kinds/kafka/kafka.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>
#include <utility>

#include "libs/common/domain/kinds/messages.h"
#include "libs/common/domain/kinds/outcome.h"
#include "libs/common/platform/status.h"

namespace postern::kinds::kafka {
namespace {

constexpr size_t kTopicBytes = 249;

constexpr auto kOptionFields =
    std::to_array<std::string_view>({"login", "tls", "transformation"});

constexpr std::array kFeatures{Feature{.name = "kafka",
                                       .noun = "a Kafka endpoint",
                                       .needs_extended_sender = true},
                               kChannels, kTransformation};

absl::Status CheckTopic(std::string_view topic) {
  const auto allowed = [](char c) {
    return absl::ascii_isalnum(c) || c == '.' || c == '_' || c == '-';
  };
  if (!topic.empty() && topic.size() <= kTopicBytes &&
      std::ranges::all_of(topic, allowed))
    return absl::OkStatus();
  return Invalid("must end in a slash and a topic, of 1 to {} of A-Za-z0-9._-",
                 kTopicBytes);
}

absl::Status Configure(const Draft& draft) {
  RETURN_IF_ERROR(ConfigureBroker(draft, guard::Protocol::kKafka, CheckTopic));
  return ConfigureMessages(kKind, draft);
}

class RecordRenderer final : public MessageRenderer {
 public:
  using MessageRenderer::MessageRenderer;

 private:
  absl::Status Wrap(const wire::Webhook& webhook, SignedMessage message,
                    internal::v1::SignedRequest& request) override {
    request.set_key(std::string(webhook.ordering_key));
    return MessageRenderer::Wrap(webhook, std::move(message), request);
  }
};

}  // namespace

constinit const Kind kKind{
    .number = v1::Endpoint::KAFKA,
    .noun = "a Kafka endpoint",
    .audience = Audience::kCustomers,
    .signs = true,
    .option_fields = kOptionFields,
    .features = kFeatures,
    .configure = Configure,
    .make_renderer = Make<RecordRenderer>,
    .interpret = Interpret,
    .show_body = ShowMessageBody,
};

}  // namespace postern::kinds::kafka
