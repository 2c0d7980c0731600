#pragma once

#include <absl/status/statusor.h>

#include "postern/v1/audit.pb.h"
#include "services/admin/call.h"

// The calls of postern.v1.AuditService.

namespace postern::admin {

absl::StatusOr<v1::AuditEntry> AppendAuditEntry(
    const Call& call, const v1::AppendAuditEntryRequest& request);
absl::StatusOr<v1::AppendAuditEntriesResponse> AppendAuditEntries(
    const Call& call, const v1::AppendAuditEntriesRequest& request);
absl::StatusOr<v1::ListAuditEntriesResponse> ListAuditEntries(
    const Call& call, const v1::ListAuditEntriesRequest& request);
absl::StatusOr<v1::EraseAuditSubjectResponse> EraseAuditSubject(
    const Call& call, const v1::EraseAuditSubjectRequest& request);

}  // namespace postern::admin
