#pragma once

#include <boost/asio/ssl/context.hpp>
#include <memory>

#include "libs/common/platform/rpc/tls.h"

namespace postern::http {

// A listener's side of TLS, or null for plain HTTP. `tls` must outlive it.
std::unique_ptr<boost::asio::ssl::context> NewTlsContext(rpc::Tls& tls);

}  // namespace postern::http
