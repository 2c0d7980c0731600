#pragma once

#include <absl/status/statusor.h>

#include "libs/common/platform/db/database.h"
#include "libs/common/platform/settings/settings.h"
#include "postern/v1/endpoint.pb.h"
#include "postern/v1/endpoint_service.pb.h"
#include "services/admin/call.h"
#include "services/admin/endpoints/lookup.h"

// What portals offer, and what they leave out of an endpoint. None of this
// limits any other caller.

namespace postern::admin {

// Reads the `portal_` settings. An error names the setting.
absl::StatusOr<v1::Portal> DescribePortal(const settings::Settings& settings);

absl::StatusOr<v1::Portal> GetPortal(const Call& call,
                                     const v1::GetPortalRequest& request);

absl::Status CheckKindIsOffered(const Call& call, v1::Endpoint::Kind kind);
absl::Status CheckTransformationsAreOffered(const Call& call);

// Takes the host's patterns that match no type for customers out of `shown`,
// and the host's code unless portals offer that.
absl::Status HideFromPortal(db::Transaction& tx, const Call& call,
                            const Unsealed& record, v1::Endpoint& shown);

// Puts those patterns back, after an edit that could not see them.
absl::Status KeepHiddenTypes(db::Transaction& tx, const Call& call,
                             const Unsealed& before, Unsealed& record);

}  // namespace postern::admin
