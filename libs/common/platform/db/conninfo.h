#pragma once

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include <string>

namespace postern::db {

// Turns a libpq URL or connection string, as providers and frameworks write
// them, into a connection string with Postern's defaults. An error names the
// parameter at fault, and never quotes a value.
absl::StatusOr<std::string> CompleteConninfo(const std::string& url,
                                             absl::Duration timeout);

}  // namespace postern::db
