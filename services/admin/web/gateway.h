#pragma once

#include "libs/common/store/api_keys/authorizer.h"
#include "services/admin/web/upstreams.h"

namespace httplib {
class Server;
}

namespace postern::admin {

// Answers every POST as a unary call of the Connect protocol. It knows the
// calls only by their descriptors. `keys` and `upstreams` must outlive
// `server`.
void ServeGateway(api_keys::Authorizer& keys, Upstreams& upstreams,
                  httplib::Server& server);

}  // namespace postern::admin
