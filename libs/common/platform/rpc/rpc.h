#pragma once

#include <absl/status/statusor.h>
#include <absl/time/time.h>
#include <grpcpp/support/string_ref.h>

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "libs/common/platform/rpc/tls.h"

namespace google::protobuf {
class Descriptor;
class Message;
class MethodDescriptor;
}  // namespace google::protobuf
namespace grpc {
class Channel;
class ClientContext;
class Status;
}  // namespace grpc

namespace postern::rpc {

grpc::Status ToGrpc(const absl::Status& status);
absl::Status FromGrpc(const grpc::Status& status);

// A channel that spreads calls over every address of `target`, drops a peer
// that goes silent, and ignores the environment's proxy variables. `tls` must
// have passed CheckTls.
std::shared_ptr<grpc::Channel> Dial(const std::string& target,
                                    const Tls& tls = {});

// The schemes of an `authorization` header. A call that is narrowed to one
// tenant may use the second, which a release that would ignore the narrowing
// refuses.
inline constexpr std::string_view kBearer = "Bearer";
inline constexpr std::string_view kNarrowed = "Narrowed";

// Gives a call its credential and its deadline.
void PrepareCall(grpc::ClientContext& context, std::string_view credential,
                 absl::Duration timeout, std::string_view scheme = kBearer);

// The RPC that takes this type of request. Each has a type of its own, declared
// in the same file.
const google::protobuf::MethodDescriptor& MethodTaking(
    const google::protobuf::Descriptor& request);

// Such as "/package.Service/Method".
std::string PathOf(const google::protobuf::MethodDescriptor& method);

// The RPC of Postern's that has such a path, or null.
const google::protobuf::MethodDescriptor* MethodAt(std::string_view path);

// Makes a unary call without a stub. `method` is a path.
absl::Status CallUnary(const std::shared_ptr<grpc::Channel>& channel,
                       const std::string& method, grpc::ClientContext& context,
                       const google::protobuf::Message& request,
                       google::protobuf::Message& response);

// What a call says beside its request. It borrows its text.
using Metadata = std::multimap<grpc::string_ref, grpc::string_ref>;

struct Credential {
  std::string_view scheme;
  std::string_view secret;
};

// The credential in an `authorization` header, or in a call's, or
// UNAUTHENTICATED.
absl::StatusOr<Credential> CredentialIn(std::string_view header);
absl::StatusOr<Credential> CredentialOf(const Metadata& metadata);

// Every value that a call has for any of `names`. They live as long as the
// call.
std::vector<std::string_view> ValuesOf(
    const Metadata& metadata, std::initializer_list<const char*> names);

}  // namespace postern::rpc
