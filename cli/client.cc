#include "cli/client.h"

#include <google/protobuf/descriptor.h>
#include <google/protobuf/message.h>
#include <grpcpp/grpcpp.h>

#include <string_view>
#include <utility>

#include "libs/common/domain/access/call.h"
#include "libs/common/platform/rpc/rpc.h"
#include "libs/common/platform/status.h"

namespace postern::cli {
namespace {

namespace pb = google::protobuf;

std::string Explain(const absl::Status& status, std::string_view address,
                    std::string_view method) {
  switch (status.code()) {
    case absl::StatusCode::kUnavailable:
      return fmt::format(
          "{} is unavailable; check the address and the --tls flags, and that "
          "Postern and its "
          "database are running ({})",
          address, Message(status));
    case absl::StatusCode::kDeadlineExceeded:
      return fmt::format(
          "{} did not answer in time; the call may have taken effect, so check "
          "before repeating it",
          address);
    case absl::StatusCode::kUnimplemented:
      return fmt::format(
          "{} does not serve {}; check that the relay's and admin's addresses "
          "are not swapped",
          address, method);
    case absl::StatusCode::kUnauthenticated:
      return fmt::format(
          "{}; check POSTERN_API_KEY, or make a key with `postern keys "
          "bootstrap`",
          Message(status));
    default:
      return std::string(Message(status));
  }
}

}  // namespace

Client::Client(std::string address, std::string key, const rpc::Tls& tls,
               std::optional<std::string> tenant)
    : address_(std::move(address)),
      key_(std::move(key)),
      tenant_(std::move(tenant)),
      channel_(rpc::Dial(address_, tls)) {}

absl::Status Client::Call(const pb::Message& request, pb::Message& response,
                          absl::Duration timeout) const {
  const std::string method =
      rpc::PathOf(rpc::MethodTaking(*request.GetDescriptor()));
  grpc::ClientContext context;
  rpc::PrepareCall(context, key_, timeout,
                   tenant_ ? rpc::kNarrowed : rpc::kBearer);
  if (tenant_) context.AddMetadata(access::kBinaryTenantMetadata, *tenant_);
  const absl::Status status =
      rpc::CallUnary(channel_, method, context, request, response);
  return {status.code(), Explain(status, address_, method)};
}

}  // namespace postern::cli
