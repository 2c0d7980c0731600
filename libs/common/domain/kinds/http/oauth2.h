#pragma once

#include <absl/status/status.h>
#include <absl/time/time.h>

#include "libs/common/domain/kinds/kind.h"
#include "postern/internal/v1/lease.pb.h"
#include "postern/v1/endpoint.pb.h"

// OAuth2's client credentials grant (RFC 6749, section 4.4, and RFC 7523). The
// dispatcher writes the token request, and a sender makes it when it needs to.

namespace postern::kinds::http {

// Checks a draft's `oauth2`, before its credentials are kept.
absl::Status PrepareOAuth2(const Draft& draft);

// Checks that it has the credential that its method needs, once they are.
absl::Status CheckOAuth2Credential(const Draft& draft);

// `endpoint` must have its credentials in it.
void AddTokenRequest(const v1::Endpoint& endpoint, absl::Time now,
                     internal::v1::Connection& connection);

}  // namespace postern::kinds::http
