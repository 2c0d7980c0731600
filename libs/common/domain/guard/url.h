#pragma once

#include <absl/status/statusor.h>

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "libs/common/domain/guard/address.h"

namespace postern::guard {

inline constexpr size_t kMaxUrlBytes = 2048;

// An HTTP or HTTPS URL, as libcurl reads it.
struct Url {
  // Ignores white space around `text`. An error quotes no part of it, since any
  // part of a mistyped URL may be a password.
  static absl::StatusOr<Url> Parse(std::string_view text);

  // As `host:port`, with an IPv6 address in brackets.
  std::string HostAndPort() const;

  // All ASCII. Parsing it gives the same Url again.
  std::string text;

  bool https = false;
  bool has_credentials = false;

  // In lower case and Punycode, without brackets.
  std::string host;
  int port = 0;

  // Empty unless the host needs no lookup: it is an address, or `localhost` or
  // a name under it (RFC 6761).
  std::vector<Address> addresses;
};

// These two take a URL of any scheme, in the form that is stored.

// All that comes before its path.
std::string_view OriginOf(std::string_view url);
bool UsesTls(std::string_view url);

// Percent-encodes all but the unreserved characters.
std::string Escape(std::string_view text);
std::string Unescape(std::string_view text);

// Writes a body of the type application/x-www-form-urlencoded.
struct Form {
  // An empty value is left out.
  Form& Add(std::string_view name, std::string_view value);

  std::string text;
};

}  // namespace postern::guard
