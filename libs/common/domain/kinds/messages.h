#pragma once

#include <absl/status/statusor.h>

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "libs/common/domain/guard/broker_url.h"
#include "libs/common/domain/kinds/kind.h"
#include "libs/common/domain/wire/request.h"

// Queues, brokers and buckets get the body that an HTTP endpoint would, with
// its headers as attributes. So a consumer verifies it in the same way.

namespace postern::kinds {

struct SignedMessage {
  // Each has a name and a value.
  std::vector<std::pair<std::string, std::string>> attributes;
  std::string body;
};

// Checks a draft's types and wire profile, and has each message name its type.
absl::Status ConfigureMessages(const Kind& kind, const Draft& draft);

// Checks the URL, unless the draft leaves it alone, and then the connection.
// `check_path` judges what follows the hosts.
absl::Status ConfigureBroker(const Draft& draft, guard::Protocol protocol,
                             absl::Status (*check_path)(std::string_view));

// For a kind that takes no other mechanism.
absl::Status CheckPlainLogin(const Kind& kind, const v1::Endpoint& endpoint);

// Signs each delivery, and leaves the rest to its kind.
class MessageRenderer : public Renderer {
 public:
  explicit MessageRenderer(const Destination& destination);

  absl::Status Render(const wire::Webhook& webhook, Sources& sources,
                      internal::v1::SignedRequest& request) final;

 protected:
  // `request` has the endpoint's URL. By default, the attributes become its
  // headers.
  virtual absl::Status Wrap(const wire::Webhook& webhook, SignedMessage message,
                            internal::v1::SignedRequest& request);

 private:
  const std::string url_;
  const bool internal_;
  wire::RequestWriter writer_;
};

std::string ShowMessageBody(const v1::Endpoint& endpoint,
                            const wire::Webhook& webhook);

}  // namespace postern::kinds
