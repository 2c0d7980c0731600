#pragma once

#include <absl/status/status.h>
#include <google/protobuf/message.h>

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "libs/common/platform/http/message.h"

// Turns an HTTP request into an RPC's, as the `route` options of postern.svix
// describe.

namespace postern::gateway {

struct Route {
  const google::protobuf::MethodDescriptor* rpc = nullptr;
  // The fields that the path gives.
  std::map<std::string, std::string> parameters;
};

// The path is without its prefix, and still escaped, so that a slash in an id
// cannot lead to another route.
std::optional<Route> RouteAt(std::string_view method, std::string_view path);

// Fills an RPC's request from the path, the query and the body. A parameter
// that cannot be read as its type is UNKNOWN, since Svix tells that fault
// apart.
absl::Status ReadRoute(const Route& route, const http::Request& request,
                       google::protobuf::Message& message);

}  // namespace postern::gateway
