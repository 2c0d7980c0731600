#pragma once

#include <absl/status/status.h>

namespace postern::sandbox {

// Leaves this process able to compute and to talk on its standard input, and
// nothing else. It cannot be undone.
absl::Status Confine();

}  // namespace postern::sandbox
