#pragma once

#include "libs/common/gateway/svix_routes.h"
#include "libs/common/platform/http/message.h"

namespace postern::gateway {

// An error with the status and the body that Svix would give it. The route may
// be empty.
http::Response SvixError(const http::Refusal& refusal, const Route& route);

}  // namespace postern::gateway
