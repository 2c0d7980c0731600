#include "services/admin/web/upstreams.h"

#include <absl/cleanup/cleanup.h>

#include "libs/common/platform/rpc/rpc.h"
#include "libs/common/platform/rpc/tls.h"
#include "libs/common/platform/status.h"
#include "postern/v1/consumer.pb.h"
#include "postern/v1/event.pb.h"
#include "postern/v1/nonce.pb.h"
#include "postern/v1/relay.pb.h"

namespace postern::admin {
namespace {

// Naming a file's message also links its descriptors into this program.
template <typename... Requests>
bool IsDeclaredWith(const google::protobuf::MethodDescriptor& method) {
  return ((Requests::descriptor()->file() == method.file()) || ...);
}

}  // namespace

Upstreams::Upstreams(const settings::Settings& settings) {
  rpc::Tls tls = rpc::DispatcherClientTls(settings);
  dispatcher_.channel = rpc::Dial(settings.dispatcher_address, tls);
  tls.server_name = settings.relay_name;
  relay_.channel = rpc::Dial(settings.relay_address, tls);
}

void Upstreams::Open(grpc::Server& admin) {
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(-1);
  const std::lock_guard lock(mutex_);
  admin_.channel = admin.InProcessChannel(arguments);
  open_ = true;
}

void Upstreams::Close() {
  std::unique_lock lock(mutex_);
  open_ = false;
  for (grpc::ClientContext* call : dispatcher_.calls) call->TryCancel();
  call_ended_.wait(lock, [&] { return admin_.calls.empty(); });
  admin_.channel.reset();
}

absl::Status Upstreams::Call(const google::protobuf::MethodDescriptor& method,
                             grpc::ClientContext& context,
                             const google::protobuf::Message& request,
                             google::protobuf::Message& response) {
  Service& service = OwnerOf(method);
  const size_t limit = method.input_type() == v1::ClaimRequest::descriptor()
                           ? kMostPolls
                           : kMostCallsToService;
  {
    const std::lock_guard lock(mutex_);
    if (!open_) return absl::UnavailableError("admin is starting or stopping");
    if (service.calls.size() >= limit) {
      return absl::ResourceExhaustedError(
          fmt::format("{}: this gateway has {} calls to it in progress",
                      service.name, limit));
    }
    service.calls.insert(&context);
  }
  const absl::Cleanup end = [&] {
    const std::lock_guard lock(mutex_);
    service.calls.erase(&context);
    call_ended_.notify_all();
  };
  const absl::Status status = rpc::CallUnary(
      service.channel, rpc::PathOf(method), context, request, response);
  if (absl::IsCancelled(status))
    return absl::UnavailableError("admin is stopping");
  return absl::IsUnavailable(status) ? Annotate(service.name, status) : status;
}

Upstreams::Service& Upstreams::OwnerOf(
    const google::protobuf::MethodDescriptor& method) {
  if (IsDeclaredWith<v1::EmitRequest, v1::AcceptNonceRequest,
                     v1::RunPassRequest>(method))
    return relay_;
  return IsDeclaredWith<v1::ClaimRequest>(method) ? dispatcher_ : admin_;
}

}  // namespace postern::admin
