#pragma once

#include "libs/common/platform/rpc/router.h"
#include "libs/common/store/api_keys/authorizer.h"
#include "services/admin/call.h"

namespace postern::admin {

using Router = rpc::Router<api_keys::Authorizer>;

// Gives each of admin's RPCs its handler. `admin` must outlive `router`.
void AddRoutes(const Admin& admin, Router& router);

}  // namespace postern::admin
