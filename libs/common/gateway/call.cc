#include "libs/common/gateway/call.h"

#include <utility>

#include "libs/common/domain/access/access.h"
#include "libs/common/platform/service/service.h"

namespace postern::gateway {
namespace {

// A portal's requests get a lower limit, because its user is untrusted and a
// request can take a hundred times its size once it is parsed.
constexpr size_t kPortalRequestBytes = 512 << 10;
// A long poll keeps the room that its request took for as long as it waits.
constexpr size_t kPollRequestBytes = 16 << 10;

}  // namespace

void HttpCall::Start() {
  const absl::StatusOr<rpc::Credential> credential =
      rpc::CredentialIn(exchange_.request().Header("authorization"));
  if (!credential.ok()) return Refuse({credential.status()});
  secret_ = credential->secret;
  shared_.keys.Authenticate(secret_, Then(&HttpCall::Read));
}

void HttpCall::Read(const absl::StatusOr<access::Caller>& caller) {
  if (!caller.ok()) return Refuse({caller.status()});
  size_t limit = service::kMaxRequestBytes;
  if (access::IsCustomer(**caller)) limit = kPortalRequestBytes;
  if (IsLongPoll(method_)) limit = kPollRequestBytes;
  exchange_.ReadBody(limit, Then(&HttpCall::Proceed));
}

void HttpCall::Proceed(const http::Refusal& unread) {
  if (!unread.error.ok()) return Refuse(unread);
  Forward();
}

void HttpCall::Finish(const absl::Status& status) {
  if (absl::IsCancelled(status))
    return Refuse({absl::UnavailableError("this gateway is stopping")});
  if (!status.ok()) return Refuse({status});
  exchange_.Compute(rpc_->response->ByteSizeLong(), Then(&HttpCall::Answer));
}

void HttpCall::Respond(http::Response response) {
  response.headers.emplace_back("Cache-Control", "no-store");
  exchange_.Respond(std::move(response));
}

}  // namespace postern::gateway
