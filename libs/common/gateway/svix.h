#pragma once

#include <string_view>

#include "libs/common/gateway/call.h"
#include "libs/common/platform/http/message.h"

namespace postern::gateway {

inline constexpr std::string_view kSvixPrefix = "/api/v1/";

// Answers a request whose path has that prefix, by an RPC of postern.svix.
void ServeSvix(const Shared& shared, http::Exchange& exchange);

}  // namespace postern::gateway
