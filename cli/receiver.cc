#include "cli/receiver.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <absl/time/clock.h>
#include <absl/time/time.h>

#include <cstdint>
#include <utility>

#include "cli/terminal.h"
#include "libs/common/platform/crypto/base64.h"
#include "libs/common/platform/crypto/hash.h"
#include "libs/common/platform/crypto/signers.h"
#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"

namespace postern::cli {
namespace {

constexpr size_t kMaxBodyBytes = 2 << 20;
constexpr absl::Duration kClockTolerance = absl::Minutes(5);

absl::StatusOr<Webhook> Verify(const http::Request& request,
                               const std::string& key) {
  const std::string id(request.Header("webhook-id"));
  const std::string timestamp(request.Header("webhook-timestamp"));
  const std::string signatures(request.Header("webhook-signature"));
  int64_t seconds = 0;
  if (!absl::SimpleAtoi(timestamp, &seconds) ||
      absl::AbsDuration(absl::Now() - absl::FromUnixSeconds(seconds)) >
          kClockTolerance) {
    return Invalid("webhook-timestamp is not within five minutes of now");
  }
  const crypto::HmacSha256::Digest mac =
      crypto::HmacSha256(key).Sign({id, ".", timestamp, ".", request.body});
  const std::string expected =
      "v1," + crypto::EncodeBase64({mac.data(), mac.size()});
  for (const absl::string_view signature : absl::StrSplit(signatures, ' ')) {
    if (crypto::SecretsEqual(FromAbsl(signature), expected)) {
      return Webhook{id, request.body};
    }
  }
  return Invalid("webhook-signature does not match");
}

}  // namespace

Receiver::Receiver(Handler handler)
    : key_(crypto::RandomBytes(32)), handler_(std::move(handler)) {}

absl::StatusOr<std::unique_ptr<Receiver>> Receiver::Start(Handler handler) {
  std::unique_ptr<Receiver> receiver(new Receiver(std::move(handler)));
  ASSIGN_OR_RETURN(
      receiver->server_,
      http::Server::Start({"127.0.0.1:0"},
                          std::bind_front(&Receiver::Answer, receiver.get())));
  return receiver;
}

void Receiver::Answer(http::Exchange& exchange) const {
  if (exchange.request().method != "POST")
    return exchange.Respond(http::RefuseMethod("POST"));
  exchange.ReadBody(
      kMaxBodyBytes, [this, &exchange](const http::Refusal& unread) {
        exchange.Respond(unread.error.ok() ? Judge(exchange.request())
                                           : http::Refuse(unread));
      });
}

http::Response Receiver::Judge(const http::Request& request) const {
  const absl::StatusOr<Webhook> webhook = Verify(request, key_);
  if (webhook.ok()) return {handler_(*webhook) ? 204 : 503, ""};
  Say(fmt::format("Refused a request: {}.", Message(webhook.status())));
  return {401, ""};
}

std::string Receiver::secret() const {
  return "whsec_" + crypto::EncodeBase64(key_);
}

}  // namespace postern::cli
