#pragma once

#include <absl/status/statusor.h>
#include <google/protobuf/field_mask.pb.h>

#include <string>
#include <string_view>

#include "libs/common/platform/db/database.h"
#include "libs/common/store/endpoints/endpoints.h"
#include "postern/v1/endpoint.pb.h"
#include "services/admin/call.h"
#include "services/admin/endpoints/lookup.h"

// What makes an endpoint valid, beside what its kind asks. An error names the
// field.

namespace postern::admin {

// A new, active endpoint that the caller may make. It gets new keys unless
// `given` brings its own.
absl::StatusOr<Unsealed> NewEndpoint(const Call& call,
                                     const v1::Endpoint& given);

// Replaces a template with its code, and checks that the code compiles. It
// waits for a sandbox, so call it outside any transaction.
absl::Status PrepareTransformation(const Call& call, v1::Endpoint& given);

// Copies the fields in `mask` from `given` to `record`.
absl::Status ApplyFields(const Call& call, const v1::Endpoint& given,
                         const google::protobuf::FieldMask& mask,
                         Unsealed& record);

// Does what follows from a change to the settings, or refuses one that cannot
// be made now. The record's state must be locked, and stored afterwards.
absl::Status FollowChange(db::Transaction& tx, const v1::Endpoint& before,
                          Unsealed& record);

// The mask of every field that ApplyFields can set.
const google::protobuf::FieldMask& AllFields();

// Accepts the names by which a host knows an endpoint.
absl::Status CheckNames(
    const std::string& external_id,
    const google::protobuf::Map<std::string, std::string>& labels);

// What the audit log is told of a change to the fields in `mask`.
Change EndpointChange(const endpoints::Record& record, std::string_view action,
                      const google::protobuf::FieldMask& mask = {});

}  // namespace postern::admin
