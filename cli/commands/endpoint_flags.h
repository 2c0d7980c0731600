#pragma once

#include "cli/command.h"

namespace postern::cli {

// The flags that `endpoints create` and `endpoints update` share. Each sets a
// field of the request's `endpoint`.
Parameters EndpointFlags();

// These two are among them.
Parameters PolicyFlags();
Parameters WireProfileFlags();

}  // namespace postern::cli
