#pragma once

#include <absl/status/statusor.h>

#include "postern/v1/audit_chain.pb.h"
#include "services/admin/call.h"

// The calls of postern.v1.AuditChainService.

namespace postern::admin {

absl::StatusOr<v1::ListAuditChainsResponse> ListAuditChains(
    const Call& call, const v1::ListAuditChainsRequest& request);
absl::StatusOr<v1::ReadAuditChainResponse> ReadAuditChain(
    const Call& call, const v1::ReadAuditChainRequest& request);
absl::StatusOr<v1::VerifyAuditChainResponse> VerifyAuditChain(
    const Call& call, const v1::VerifyAuditChainRequest& request);
absl::StatusOr<v1::CheckpointAuditResponse> CheckpointAudit(
    const Call& call, const v1::CheckpointAuditRequest& request);
absl::StatusOr<v1::ArchiveAuditChainResponse> ArchiveAuditChain(
    const Call& call, const v1::ArchiveAuditChainRequest& request);

}  // namespace postern::admin
