#pragma once

#include <absl/status/statusor.h>
#include <absl/time/time.h>
#include <google/protobuf/field_mask.pb.h>

#include <functional>
#include <string>
#include <string_view>

#include "postern/v1/endpoint.pb.h"
#include "services/admin/call.h"
#include "services/admin/endpoints/lookup.h"

// Makes and changes endpoints, for either API.

namespace postern::admin {

// These three accept the fields that the caller may read or set.
absl::Status CheckField(const Call& call, access::Action action,
                        std::string_view name);
absl::Status CheckGivenFields(const Call& call, v1::Endpoint given);
absl::Status CheckMaskedFields(const Call& call,
                               const google::protobuf::FieldMask& mask);

// Stores and audits a new endpoint. The result has its secret.
absl::StatusOr<v1::Endpoint> AddEndpoint(db::Transaction& tx, const Call& call,
                                         v1::Endpoint given,
                                         v1::Endpoint::Status status);

// Changes an endpoint, its secrets or its state.
using EndpointEdit = std::function<absl::Status(Unsealed&, absl::Time now)>;

// Applies `edit` under the lock of the endpoint whose id is `text`, audits it,
// and returns the endpoint as it is then stored. The audit entry says which
// fields `mask` names.
absl::StatusOr<v1::Endpoint> ModifyEndpoint(
    const Call& call, const std::string& text, std::string_view action,
    const EndpointEdit& edit, const google::protobuf::FieldMask& mask = {});

// These two are for an edit to call.
absl::Status ChangeFields(const Call& call, const v1::Endpoint& given,
                          const google::protobuf::FieldMask& mask,
                          Unsealed& record, absl::Time now);
absl::Status ChangeStatus(const Call& call, v1::Endpoint::Status status,
                          Unsealed& record, absl::Time now);

}  // namespace postern::admin
