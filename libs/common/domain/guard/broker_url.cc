#include "libs/common/domain/guard/broker_url.h"

#include <absl/strings/match.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <array>
#include <utility>

#include "libs/common/domain/guard/url.h"
#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"

namespace postern::guard {
namespace {

constexpr size_t kMostKafkaHosts = 8;

struct Scheme {
  std::string_view prefix;
  Protocol protocol;
  int port;
  bool tls = false;
  bool start_tls = false;
};

constexpr auto kSchemes = std::to_array<Scheme>({
    {"kafkas://", Protocol::kKafka, 9093, true},
    {"kafka://", Protocol::kKafka, 9092},
    {"amqps://", Protocol::kAmqp, 5671, true},
    {"amqp://", Protocol::kAmqp, 5672},
    {"smtps://", Protocol::kSmtp, 465, true},
    {"smtp+starttls://", Protocol::kSmtp, 587, true, true},
    {"smtp://", Protocol::kSmtp, 25},
});

const Scheme* SchemeOf(std::string_view url) {
  const auto* found = std::ranges::find_if(kSchemes, [&](const Scheme& scheme) {
    return absl::StartsWithIgnoreCase(ToAbsl(url), ToAbsl(scheme.prefix));
  });
  return found == kSchemes.end() ? nullptr : found;
}

absl::Status WrongScheme(Protocol protocol) {
  std::vector<std::string> prefixes;
  for (const Scheme& scheme : kSchemes) {
    if (scheme.protocol == protocol) prefixes.emplace_back(scheme.prefix);
  }
  return Invalid("url: must begin with {}", absl::StrJoin(prefixes, " or "));
}

absl::StatusOr<Url> ParseHost(const Scheme& scheme, std::string_view host) {
  if (host.empty()) return Invalid("lacks a host");
  const bool has_port = !host.ends_with(']') && host.find(':') != host.npos;
  return Url::Parse(
      fmt::format("{}://{}{}", scheme.tls ? "https" : "http", host,
                  has_port ? "" : fmt::format(":{}", scheme.port)));
}

}  // namespace

absl::StatusOr<BrokerUrl> BrokerUrl::Admit(const AddressGuard& guard,
                                           Protocol protocol,
                                           std::string_view text,
                                           bool internal) {
  text = Trim(text);
  if (text.empty()) return Invalid("url: is required");
  if (text.size() > kMaxUrlBytes)
    return Invalid("url: is longer than {} bytes", kMaxUrlBytes);
  const Scheme* scheme = SchemeOf(text);
  if (scheme == nullptr || scheme->protocol != protocol)
    return WrongScheme(protocol);
  text.remove_prefix(scheme->prefix.size());
  if (text.find('@') != text.npos)
    return Invalid("url: must not contain credentials; give them as its login");
  if (text.find_first_of("?#") != text.npos)
    return Invalid("url: takes no query");

  const size_t slash = std::min(text.find('/'), text.size());
  BrokerUrl url{
      .start_tls = scheme->start_tls,
      .path = Unescape(text.substr(std::min(slash + 1, text.size())))};
  const std::vector<std::string> hosts =
      absl::StrSplit(ToAbsl(text.substr(0, slash)), ',');
  const size_t most = protocol == Protocol::kKafka ? kMostKafkaHosts : 1;
  if (hosts.size() > most) return Invalid("url: has too many hosts");

  const std::string_view secure =
      std::ranges::find(kSchemes, protocol, &Scheme::protocol)->prefix;
  url.text = scheme->prefix;
  for (const std::string& host : hosts) {
    Destination target{.internal = internal,
                       .secure_scheme = secure.substr(0, secure.find(':'))};
    ASSIGN_OR_RETURN(target.url,
                     Annotate("url", ParseHost(*scheme, Trim(host))));
    RETURN_IF_ERROR(guard.CheckText(target));
    url.text += (url.hosts.empty() ? "" : ",") + target.url.HostAndPort();
    url.hosts.push_back(std::move(target));
  }
  if (!url.path.empty()) url.text += "/" + Escape(url.path);
  return url;
}

std::optional<Protocol> ProtocolOf(std::string_view url) {
  if (url.starts_with("http")) return std::nullopt;
  const Scheme* scheme = SchemeOf(url);
  return scheme == nullptr ? std::nullopt : std::optional(scheme->protocol);
}

}  // namespace postern::guard
