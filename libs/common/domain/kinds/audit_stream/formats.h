#pragma once

#include <absl/time/time.h>

#include <optional>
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
  std::string_view media_type;
  std::string (*batch)(std::span<const v1::AuditEntry> entries);
  // For a payload that is not a batch of entries, such as a test's. If it is
  // null, the payload goes in a notice.
  std::string (*other)(std::string_view payload, absl::Time now) = nullptr;
};

// Null if there is no such format.
const Format* FindFormat(v1::Endpoint::AuditFormat number);

// Reads a line that a stream sent, in any format. It returns the checkpoint
// there as JSON, or empty text if the line has none, or nothing if it is not
// from a stream.
std::optional<std::string> CheckpointIn(std::string_view line);

}  // namespace postern::kinds::audit_stream
