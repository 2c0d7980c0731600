#include "cli/receiver.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <absl/time/clock.h>
#include <absl/time/time.h>
#include <httplib.h>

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

absl::StatusOr<Webhook> Verify(const httplib::Request& request,
                               const std::string& key) {
  const std::string id = request.get_header_value("webhook-id");
  const std::string timestamp = request.get_header_value("webhook-timestamp");
  const std::string signatures = request.get_header_value("webhook-signature");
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
    : key_(crypto::RandomBytes(32)),
      server_(std::make_unique<httplib::Server>()) {
  server_->set_payload_max_length(kMaxBodyBytes);
  // An idle connection would hold a thread, and delay the exit.
  server_->set_keep_alive_max_count(1);
  // The default options would let another process share the port.
  server_->set_socket_options([](int /*socket*/) {});
  server_->Post(
      "/", [this, handler = std::move(handler)](const httplib::Request& request,
                                                httplib::Response& response) {
        const absl::StatusOr<Webhook> webhook = Verify(request, key_);
        if (webhook.ok()) {
          response.status = handler(*webhook) ? 204 : 503;
        } else {
          Say(fmt::format("Refused a request: {}.", Message(webhook.status())));
          response.status = 401;
        }
      });
}

absl::StatusOr<std::unique_ptr<Receiver>> Receiver::Start(Handler handler) {
  std::unique_ptr<Receiver> receiver(new Receiver(std::move(handler)));
  httplib::Server& server = *receiver->server_;
  const int port = server.bind_to_any_port("127.0.0.1");
  if (port < 0) return absl::UnavailableError("cannot listen on 127.0.0.1");
  receiver->url_ = fmt::format("http://127.0.0.1:{}/", port);
  receiver->thread_ = std::jthread([&server] { server.listen_after_bind(); });
  // Waits for the server to run, because stop() does nothing before that.
  while (!server.is_running()) std::this_thread::yield();
  return receiver;
}

Receiver::~Receiver() { server_->stop(); }

std::string Receiver::secret() const {
  return "whsec_" + crypto::EncodeBase64(key_);
}

}  // namespace postern::cli
