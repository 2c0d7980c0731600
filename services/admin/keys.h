#pragma once

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include <string>

#include "postern/v1/key.pb.h"
#include "services/admin/call.h"

// The calls of postern.v1.KeyService.

namespace postern::admin {

absl::StatusOr<v1::Key> CreateKey(const Call& call,
                                  const v1::CreateKeyRequest& request);
absl::StatusOr<v1::ListKeysResponse> ListKeys(
    const Call& call, const v1::ListKeysRequest& request);
absl::StatusOr<v1::Key> RevokeKey(const Call& call,
                                  const v1::RevokeKeyRequest& request);
absl::StatusOr<v1::Key> GetOwnKey(const Call& call,
                                  const v1::GetOwnKeyRequest& request);
absl::StatusOr<v1::PortalLink> CreatePortalLink(
    const Call& call, const v1::CreatePortalLinkRequest& request);

// CreatePortalLink, for a tenant and a lifetime that have been checked.
absl::StatusOr<v1::PortalLink> IssuePortalLink(db::Transaction& tx,
                                               const Call& call,
                                               const std::string& tenant,
                                               absl::Duration life,
                                               bool read_only);

}  // namespace postern::admin
