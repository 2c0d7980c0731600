#include "libs/common/platform/rpc/rpc.h"

#include <absl/strings/match.h>
#include <absl/strings/str_replace.h>
#include <absl/time/clock.h>
#include <google/protobuf/descriptor.h>
#include <google/protobuf/message.h>
#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/grpcpp.h>
#include <grpcpp/impl/codegen/proto_utils.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <cstdlib>

#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"

namespace postern::rpc {

grpc::Status ToGrpc(const absl::Status& status) {
  return {static_cast<grpc::StatusCode>(status.code()),
          std::string(status.message())};
}

absl::Status FromGrpc(const grpc::Status& status) {
  return {static_cast<absl::StatusCode>(status.error_code()),
          status.error_message()};
}

std::shared_ptr<grpc::Channel> Dial(const std::string& target, const Tls& tls) {
  grpc::ChannelArguments arguments;
  arguments.SetLoadBalancingPolicyName("round_robin");
  arguments.SetMaxReceiveMessageSize(32 << 20);
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 100);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 1'000);
  arguments.SetInt(GRPC_ARG_DNS_MIN_TIME_BETWEEN_RESOLUTIONS_MS, 5'000);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, 5'000);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, 5'000);
  arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  if (!tls.server_name.empty())
    arguments.SetString(GRPC_ARG_DEFAULT_AUTHORITY, tls.server_name);
  return grpc::CreateCustomChannel(target, ChannelCredentials(tls), arguments);
}

void PrepareCall(grpc::ClientContext& context, std::string_view credential,
                 absl::Duration timeout, std::string_view scheme) {
  context.AddMetadata("authorization",
                      fmt::format("{} {}", scheme, credential));
  context.set_deadline(absl::ToChronoTime(absl::Now() + timeout));
}

const google::protobuf::MethodDescriptor& MethodTaking(
    const google::protobuf::Descriptor& request) {
  const google::protobuf::FileDescriptor& file = *request.file();
  for (int s = 0; s < file.service_count(); ++s) {
    const google::protobuf::ServiceDescriptor& service = *file.service(s);
    for (int m = 0; m < service.method_count(); ++m) {
      if (service.method(m)->input_type() == &request)
        return *service.method(m);
    }
  }
  spdlog::critical("no RPC takes {}", request.full_name());
  std::abort();
}

std::string PathOf(const google::protobuf::MethodDescriptor& method) {
  return fmt::format("/{}/{}", method.service()->full_name(), method.name());
}

const google::protobuf::MethodDescriptor* MethodAt(std::string_view path) {
  // Protobuf takes quadratic time to look for a long name.
  if (path.size() > 128 || !path.starts_with("/postern.") ||
      std::ranges::count(path, '/') != 2)
    return nullptr;
  return google::protobuf::DescriptorPool::generated_pool()->FindMethodByName(
      absl::StrReplaceAll(ToAbsl(path.substr(1)), {{"/", "."}}));
}

absl::Status CallUnary(const std::shared_ptr<grpc::Channel>& channel,
                       const std::string& method, grpc::ClientContext& context,
                       const google::protobuf::Message& request,
                       google::protobuf::Message& response) {
  using google::protobuf::Message;
  grpc::CompletionQueue queue;
  const auto call =
      grpc::TemplatedGenericStub<Message, Message>(channel).PrepareUnaryCall(
          &context, method, request, &queue);
  grpc::Status outcome;
  call->StartCall();
  call->Finish(&response, &outcome, &outcome);
  void* tag = nullptr;
  bool finished = false;
  queue.Next(&tag, &finished);
  return FromGrpc(outcome);
}

absl::StatusOr<Credential> CredentialIn(std::string_view header) {
  for (const std::string_view scheme : {kBearer, kNarrowed}) {
    if (absl::StartsWithIgnoreCase(ToAbsl(header), fmt::format("{} ", scheme)))
      return Credential{scheme, Trim(header.substr(scheme.size()))};
  }
  return absl::UnauthenticatedError(
      "authorization: send the header `authorization: Bearer <key>`");
}

absl::StatusOr<Credential> CredentialOf(const Metadata& metadata) {
  const auto headers = ValuesOf(metadata, {"authorization"});
  return CredentialIn(headers.empty() ? "" : headers.front());
}

std::vector<std::string_view> ValuesOf(
    const Metadata& metadata, std::initializer_list<const char*> names) {
  std::vector<std::string_view> values;
  for (const char* name : names) {
    for (auto [at, end] = metadata.equal_range(name); at != end; ++at)
      values.emplace_back(at->second.data(), at->second.size());
  }
  return values;
}

}  // namespace postern::rpc
