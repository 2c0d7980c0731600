#pragma once

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include "libs/common/platform/db/database.h"
#include "postern/v1/key.pb.h"
#include "postern/v1/nonce.pb.h"

// The calls of postern.v1.NonceService.

namespace postern::relay {

absl::StatusOr<v1::AcceptNonceResponse> AcceptNonce(
    db::Database& db, const v1::Key& caller,
    const v1::AcceptNonceRequest& request, absl::Duration patience);

absl::StatusOr<v1::CheckNonceResponse> CheckNonce(
    db::Database& db, const v1::Key& caller,
    const v1::CheckNonceRequest& request);

}  // namespace postern::relay
