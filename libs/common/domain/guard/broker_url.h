#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "libs/common/domain/guard/guard.h"

namespace postern::guard {

enum class Protocol : uint8_t { kKafka, kAmqp, kSmtp };

// The URL of a broker or a mail server, such as `kafkas://a:9093,b:9093/topic`.
struct BrokerUrl {
  // Judges each host as AddressGuard::Admit does, and refuses in the same way.
  static absl::StatusOr<BrokerUrl> Admit(const AddressGuard& guard,
                                         Protocol protocol,
                                         std::string_view text, bool internal);

  // The form to store.
  std::string text;

  // Each has the URL of an HTTP server at that host and port, which is https if
  // the connection has TLS. Only Kafka takes more than one.
  std::vector<Destination> hosts;

  // TLS begins after the server's greeting.
  bool start_tls = false;

  // Without its first slash, and with its escapes decoded.
  std::string path;

  bool tls() const { return hosts.front().url.https; }
};

// Empty if `url` has no broker's scheme.
std::optional<Protocol> ProtocolOf(std::string_view url);

}  // namespace postern::guard
