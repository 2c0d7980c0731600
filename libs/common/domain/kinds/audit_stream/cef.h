#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "postern/v1/audit.pb.h"

// ArcSight's Common Event Format, version 0.

namespace postern::kinds::audit_stream {

std::string CefLine(const v1::AuditEntry& entry);

// As CheckpointIn. The line may have a syslog prefix.
std::optional<std::string> CheckpointInCef(std::string_view line);

}  // namespace postern::kinds::audit_stream
