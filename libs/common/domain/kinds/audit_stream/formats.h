#pragma once

#include <absl/time/time.h>

#include <span>
#include <string>
#include <string_view>

#include "postern/v1/audit.pb.h"
#include "postern/v1/endpoint.pb.h"

namespace postern::kinds::audit_stream {

// How a stream writes the bodies of its requests.
struct Format {
  v1::Endpoint::AuditFormat number;
  // The body goes without a webhook's envelope.
  bool bare;
  std::string (*batch)(std::span<const v1::AuditEntry> entries);
  // For a payload that is not a batch of entries, such as a test's.
  std::string (*other)(std::string_view payload, absl::Time now);
};

// Null if there is no such format.
const Format* FindFormat(v1::Endpoint::AuditFormat number);

}  // namespace postern::kinds::audit_stream
