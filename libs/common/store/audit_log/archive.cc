#include "libs/common/store/audit_log/archive.h"

#include <absl/strings/numbers.h>

#include <algorithm>
#include <cstdint>
#include <string>

#include "libs/common/domain/ids.h"
#include "libs/common/platform/status.h"
#include "libs/common/store/audit_log/chains.h"
#include "libs/common/store/audit_log/record.h"
#include "libs/common/store/audit_log/sql.h"

namespace postern::audit_log {
namespace {

constexpr int kDeletedInStep = 1'000;

// An empty anchor if the chain has none.
absl::StatusOr<v1::AuditAnchor> TrustedAnchor(db::Transaction& tx,
                                              const audit::Keys& keys,
                                              const audit::ChainId& chain) {
  ASSIGN_OR_RETURN(const auto anchor, ReadAnchor(tx, chain));
  if (!anchor) return v1::AuditAnchor();
  const std::string why = keys.WhyUntrusted(*anchor);
  if (why.empty()) return *anchor;
  return absl::FailedPreconditionError("scope: " + why);
}

// The request's last entry must be this chain's, and have a checkpoint.
absl::Status CheckSigned(db::Transaction& tx, const audit::Keys& keys,
                         const audit::ChainId& chain,
                         const v1::ArchiveAuditChainRequest& request) {
  const int64_t last = request.last();
  audit::ChainVerifier verifier(keys, {last, last});
  int pages = 1;
  RETURN_IF_ERROR(VerifyChain(tx, chain, last, verifier, pages));
  if (verifier.broken() || verifier.verdict().signed_through() != last)
    return absl::FailedPreconditionError(fmt::format(
        "last: the chain has no sound entry with a trusted checkpoint at {}",
        last));
  if (verifier.hash() != request.hash())
    return absl::FailedPreconditionError(
        fmt::format("hash: is not that of entry {}", last));
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<bool> AnchorChain(db::Transaction& tx, const audit::Keys& keys,
                                 const audit::ChainId& chain,
                                 const v1::ArchiveAuditChainRequest& request) {
  RETURN_IF_ERROR(keys.CheckCanSign());
  ASSIGN_OR_RETURN(const v1::AuditAnchor anchor,
                   TrustedAnchor(tx, keys, chain));
  if (anchor.sequence() >= request.last()) return false;
  if (request.first() > anchor.sequence() + 1)
    return absl::FailedPreconditionError(fmt::format(
        "first: the live chain begins at {}, so entries would be lost",
        anchor.sequence() + 1));
  RETURN_IF_ERROR(CheckSigned(tx, keys, chain, request));
  ASSIGN_OR_RETURN(const auto streams, tx.QueryColumn(sql::StreamFindUnsent{
                                           .environment = chain.environment,
                                           .last = request.last(),
                                           .scope = chain.scope}));
  if (!streams.empty())
    return absl::FailedPreconditionError(fmt::format(
        "last: the stream {} has yet to send some of these entries; let it "
        "catch up, or delete it",
        FormatEndpointId(streams[0])));
  if (request.dry_run()) return true;
  RETURN_IF_ERROR((SignAndStore<v1::AuditAnchor, sql::AnchorWrite>(
                       tx, keys, chain, request.last(), request.hash()))
                      .status());
  return true;
}

absl::StatusOr<v1::ArchiveAuditChainResponse> DeleteArchived(
    db::Transaction& tx, const audit::Keys& keys, const audit::ChainId& chain,
    const v1::ArchiveAuditChainRequest& request) {
  // A token is the last sequence that was deleted.
  int64_t after = 0;
  if (!request.resume_token().empty() &&
      !absl::SimpleAtoi(request.resume_token(), &after))
    return Invalid("resume_token: is not from this request");
  ASSIGN_OR_RETURN(const v1::AuditAnchor anchor,
                   TrustedAnchor(tx, keys, chain));
  ASSIGN_OR_RETURN(const auto rows,
                   tx.Query(sql::EntryDeleteArchived{
                       .after = after,
                       .environment = chain.environment,
                       .last = std::min(anchor.sequence(), request.last()),
                       .limit = kDeletedInStep,
                       .scope = chain.scope}));
  v1::ArchiveAuditChainResponse response;
  response.set_deleted(static_cast<int>(rows[0].deleted));
  if (rows[0].more)
    response.set_resume_token(std::to_string(rows[0].last.value_or(after)));
  return response;
}

}  // namespace postern::audit_log
