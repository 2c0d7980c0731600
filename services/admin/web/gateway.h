#pragma once

#include "libs/common/domain/guard/proxies.h"
#include "libs/common/store/api_keys/authorizer.h"
#include "services/admin/web/upstreams.h"

namespace httplib {
class Server;
}

namespace postern::admin {

// Answers every POST as a unary call of the Connect protocol. It knows the
// calls only by their descriptors. The other arguments must outlive
// `server`.
void ServeGateway(api_keys::Authorizer& keys,
                  const guard::TrustedProxies& proxies, Upstreams& upstreams,
                  httplib::Server& server);

}  // namespace postern::admin
