#include "libs/common/domain/guard/url.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <curl/curl.h>

#include <algorithm>
#include <memory>
#include <optional>

#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"

namespace postern::guard {
namespace {

constexpr size_t kMaxHostBytes = 253;

std::optional<std::string> Part(CURLU* url, CURLUPart part,
                                unsigned flags = 0) {
  char* text = nullptr;
  if (curl_url_get(url, part, &text, flags) != CURLUE_OK) return std::nullopt;
  const std::unique_ptr<char, decltype(&curl_free)> owner(text, curl_free);
  return text;
}

absl::Status CheckCharacters(std::string_view text) {
  if (text.empty()) return Invalid("is required");
  if (text.size() > kMaxUrlBytes)
    return Invalid("is longer than {} bytes", kMaxUrlBytes);
  if (std::ranges::any_of(
          text, [](char c) { return c == ' ' || absl::ascii_iscntrl(c); })) {
    return Invalid(
        "contains a space or a control character; write a space as %20");
  }
  return absl::OkStatus();
}

// Resolvers read such a host as IPv4: 2130706433, 0177.0.0.1, 127.1, 0x7f.1.
bool EndsInNumber(std::string_view name) {
  const std::string_view label = name.substr(name.rfind('.') + 1);
  return label.starts_with("0x")
             ? std::ranges::all_of(label.substr(2), absl::ascii_isxdigit)
             : std::ranges::all_of(label, absl::ascii_isdigit);
}

bool IsName(std::string_view name) {
  return !name.empty() && name.size() <= kMaxHostBytes &&
         !name.starts_with('.') && !name.ends_with('.') &&
         name.find("..") == std::string_view::npos &&
         std::ranges::all_of(name, [](char c) {
           return absl::ascii_isalnum(c) || c == '-' || c == '_' || c == '.';
         });
}

// The addresses that `host` has without a lookup. `typed` is the whole URL as
// it was given, because libcurl rewrites the odd forms of IPv4 as it parses.
absl::StatusOr<std::vector<Address>> FixedAddresses(std::string_view host,
                                                    std::string_view typed) {
  const std::optional<Address> address = Address::Parse(host);
  if (address && address->is_v6()) return std::vector{*address};

  const std::string_view name =
      host.substr(0, host.size() - (host.ends_with('.') ? 1 : 0));
  if (!IsName(name)) return Invalid("the host is not a valid name");

  if (EndsInNumber(name)) {
    std::string_view authority = typed.substr(typed.find("://") + 3);
    authority = authority.substr(0, authority.find_first_of("/?#"));
    authority.remove_prefix(authority.rfind('@') + 1);
    if (address && authority.substr(0, authority.find(':')) == host)
      return std::vector{*address};
    return Invalid(
        "an IPv4 address must be four numbers from 0 to 255, without leading "
        "zeros");
  }
  if (name == "localhost" || name.ends_with(".localhost"))
    return std::vector{*Address::Parse("127.0.0.1"), *Address::Parse("::1")};
  return std::vector<Address>();
}

}  // namespace

absl::StatusOr<Url> Url::Parse(std::string_view text) {
  const std::string typed(Trim(text));
  RETURN_IF_ERROR(CheckCharacters(typed));

  Url url;
  url.https = absl::StartsWithIgnoreCase(typed, "https://");
  if (!url.https && !absl::StartsWithIgnoreCase(typed, "http://"))
    return Invalid("must begin with https:// or http://");

  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> owner(
      curl_url(), curl_url_cleanup);
  CURLU* const parsed = owner.get();
  if (const CURLUcode code =
          curl_url_set(parsed, CURLUPART_URL, typed.c_str(), CURLU_URLENCODE);
      code != CURLUE_OK) {
    return Invalid("is not a valid URL: {}", curl_url_strerror(code));
  }
  if (Part(parsed, CURLUPART_ZONEID))
    return Invalid("an IPv6 address must not have a zone");
  url.has_credentials =
      Part(parsed, CURLUPART_USER) || Part(parsed, CURLUPART_PASSWORD);

  url.port =
      std::stoi(Part(parsed, CURLUPART_PORT, CURLU_DEFAULT_PORT).value_or("0"));
  if (url.port == 0) return Invalid("the port must be from 1 to 65535");

  // By way of the whole URL, since libcurl 7.88 leaks when it converts a host
  // alone.
  const std::string ascii =
      Part(parsed, CURLUPART_URL, CURLU_PUNYCODE).value_or("");
  if (ascii.empty() ||
      curl_url_set(parsed, CURLUPART_URL, ascii.c_str(), 0) != CURLUE_OK)
    return Invalid("the host is not a valid name");
  const std::string host =
      absl::AsciiStrToLower(Part(parsed, CURLUPART_HOST).value_or(""));
  url.host = host.starts_with('[') ? host.substr(1, host.size() - 2) : host;
  ASSIGN_OR_RETURN(url.addresses, FixedAddresses(url.host, typed));
  if (curl_url_set(parsed, CURLUPART_HOST, host.c_str(), 0) != CURLUE_OK)
    return Invalid("the host is not a valid name");

  // A fragment is never sent.
  curl_url_set(parsed, CURLUPART_FRAGMENT, nullptr, 0);
  url.text = Part(parsed, CURLUPART_URL).value();
  if (!std::ranges::all_of(url.text, absl::ascii_isgraph))
    return Invalid("has characters that must be percent-encoded");
  if (url.text.size() > kMaxUrlBytes)
    return Invalid("is longer than {} bytes once encoded", kMaxUrlBytes);
  return url;
}

std::string Url::HostAndPort() const {
  return host.find(':') == std::string::npos
             ? fmt::format("{}:{}", host, port)
             : fmt::format("[{}]:{}", host, port);
}

std::string_view OriginOf(std::string_view url) {
  return url.substr(0, url.find_first_of("/?#", url.find("//") + 2));
}

// Each scheme that has TLS ends in an s, and no other does.
bool UsesTls(std::string_view url) {
  return url.substr(0, url.find(':')).ends_with('s');
}

// To libcurl, a length of zero means that the text ends at a NUL.
std::string Escape(std::string_view text) {
  if (text.empty()) return "";
  const std::unique_ptr<char, decltype(&curl_free)> escaped(
      curl_easy_escape(nullptr, text.data(), static_cast<int>(text.size())),
      curl_free);
  return escaped.get();
}

std::string Unescape(std::string_view text) {
  if (text.empty()) return "";
  int size = 0;
  const std::unique_ptr<char, decltype(&curl_free)> plain(
      curl_easy_unescape(nullptr, text.data(), static_cast<int>(text.size()),
                         &size),
      curl_free);
  return {plain.get(), static_cast<size_t>(size)};
}

Form& Form::Add(std::string_view name, std::string_view value) {
  if (!value.empty())
    text +=
        fmt::format("{}{}={}", text.empty() ? "" : "&", name, Escape(value));
  return *this;
}

}  // namespace postern::guard
