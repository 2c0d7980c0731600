#include "libs/common/gateway/gateway.h"

#include <google/protobuf/descriptor.h>

#include <utility>

#include "libs/common/gateway/connect.h"
#include "libs/common/gateway/svix.h"
#include "libs/common/platform/rpc/rpc.h"
#include "libs/common/platform/rpc/tls.h"
#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"

namespace postern::gateway {
namespace {

using google::protobuf::MethodDescriptor;
using settings::Role;

constexpr int kMostConnections = 10'000;

http::Response NoSuchPath(const http::Request& request) {
  return http::Refuse(
      {absl::NotFoundError("there is nothing at " + Printable(request.path))});
}

}  // namespace

absl::StatusOr<std::unique_ptr<Gateway>> Gateway::Start(
    const settings::Settings& settings, api_keys::Authorizer& keys,
    Options options) {
  ASSIGN_OR_RETURN(guard::TrustedProxies proxies,
                   guard::TrustedProxies::Parse(settings.trusted_proxies));
  std::unique_ptr<Gateway> gateway(
      new Gateway(settings, keys, std::move(options), std::move(proxies)));
  ASSIGN_OR_RETURN(
      gateway->server_,
      http::Server::Start({gateway->options_.address,
                           rpc::ListenerTls(settings), kMostConnections},
                          std::bind_front(&Gateway::Route, gateway.get())));
  return gateway;
}

Gateway::Gateway(const settings::Settings& settings, api_keys::Authorizer& keys,
                 Options options, guard::TrustedProxies proxies)
    : settings_(settings),
      keys_(keys),
      options_(std::move(options)),
      proxies_(std::move(proxies)) {
  if (options_.role != Role::kAdmin) return;
  rpc::Tls tls = rpc::DispatcherClientTls(settings);
  upstreams_.Open(Role::kDispatcher,
                  rpc::Dial(settings.dispatcher_address, tls));
  tls.server_name = settings.relay_name;
  upstreams_.Open(Role::kRelay, rpc::Dial(settings.relay_address, tls));
}

void Gateway::Open(grpc::Server& own) {
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(-1);
  upstreams_.Open(options_.role, own.InProcessChannel(arguments));
}

void Gateway::Drain() {
  server_->Drain(settings_.shutdown_grace / 4);
  upstreams_.Close();
}

void Gateway::Route(http::Exchange& exchange) {
  const http::Request& request = exchange.request();
  const Shared shared{options_.role, keys_, proxies_, upstreams_,
                      options_.emit};
  if (request.escaped_path.starts_with(kSvixPrefix))
    return ServeSvix(shared, exchange);
  if (request.path == "/api" || request.path.starts_with("/api/"))
    return exchange.Respond(NoSuchPath(request));
  if (request.method == "GET" || request.method == "HEAD")
    return exchange.Respond(Page(request));
  if (request.method != "POST")
    return exchange.Respond(http::RefuseMethod("GET, HEAD, POST"));

  const MethodDescriptor* method = request.path.starts_with("/postern.v1.")
                                       ? rpc::MethodAt(request.path)
                                       : nullptr;
  if (method == nullptr || !shared.Takes(*method)) {
    return exchange.Respond(
        http::Refuse({absl::UnimplementedError(fmt::format(
                          "there is no call {} at this {}",
                          Printable(request.path), RoleName(options_.role))),
                      404}));
  }
  ServeConnect(shared, *method, exchange);
}

http::Response Gateway::Page(const http::Request& request) const {
  if (request.path == "/healthz") return {200, "ok\n"};
  return options_.pages ? options_.pages(request) : NoSuchPath(request);
}

}  // namespace postern::gateway
