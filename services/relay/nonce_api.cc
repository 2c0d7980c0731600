#include "services/relay/nonce_api.h"

#include <utility>

#include "libs/common/domain/tenant.h"
#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"
#include "libs/common/store/nonces/nonces.h"

namespace postern::relay {
namespace {

constexpr size_t kMaxBytes = 255;

absl::StatusOr<nonces::Nonce> ToNonce(const v1::Key& caller,
                                      const auto& request) {
  for (const auto& [field, text] : {std::pair("scope", &request.scope()),
                                    std::pair("nonce", &request.nonce())}) {
    if (text->empty() || text->size() > kMaxBytes)
      return Invalid("{}: must be 1 to {} bytes", field, kMaxBytes);
    RETURN_IF_ERROR(CheckText(field, *text, kMaxBytes));
  }
  return nonces::Nonce{TenantKey(caller.environment(), caller.tenant()),
                       request.scope(), request.nonce()};
}

}  // namespace

absl::StatusOr<v1::AcceptNonceResponse> AcceptNonce(
    db::Database& db, const v1::Key& caller,
    const v1::AcceptNonceRequest& request, absl::Duration patience) {
  ASSIGN_OR_RETURN(const nonces::Nonce nonce, ToNonce(caller, request));
  ASSIGN_OR_RETURN(const bool accepted, nonces::Accept(db, nonce, patience));
  v1::AcceptNonceResponse response;
  response.set_accepted(accepted);
  return response;
}

absl::StatusOr<v1::CheckNonceResponse> CheckNonce(
    db::Database& db, const v1::Key& caller,
    const v1::CheckNonceRequest& request) {
  ASSIGN_OR_RETURN(const nonces::Nonce nonce, ToNonce(caller, request));
  ASSIGN_OR_RETURN(const bool seen, nonces::Seen(db, nonce));
  v1::CheckNonceResponse response;
  response.set_seen(seen);
  return response;
}

}  // namespace postern::relay
