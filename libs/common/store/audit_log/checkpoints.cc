#include "libs/common/store/audit_log/checkpoints.h"

#include <absl/strings/escaping.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "libs/common/domain/audit/verifier.h"
#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"
#include "libs/common/store/audit_log/record.h"
#include "libs/common/store/audit_log/sql.h"
#include "postern/internal/v1/audit.pb.h"

namespace postern::audit_log {
namespace {

using Result = v1::CheckpointAuditResponse::Result;

absl::Status RecordFault(db::Transaction& tx, const v1::AuditChain& chain) {
  spdlog::critical("audit: the chain {} of {} is broken at sequence {}: {}",
                   Printable(chain.scope()), Printable(chain.environment()),
                   chain.fault().sequence(), chain.fault().detail());
  return tx.Execute(sql::FaultRecord{.environment = chain.environment(),
                                     .fault = chain.fault().SerializeAsString(),
                                     .scope = chain.scope()});
}

// Acts on what `verifier` found since the chain's last checkpoint.
absl::StatusOr<Result::Outcome> Conclude(
    db::Transaction& tx, const audit::Keys& keys,
    const v1::CheckpointAuditRequest& request,
    const audit::ChainVerifier& verifier, v1::AuditChain& chain) {
  if (verifier.broken()) {
    *chain.mutable_fault() = verifier.verdict().fault();
    if (!request.dry_run()) RETURN_IF_ERROR(RecordFault(tx, chain));
    return Result::FAILED;
  }
  if (chain.has_fault() && !request.dry_run())
    RETURN_IF_ERROR(tx.Execute(sql::FaultClear{
        .environment = chain.environment(), .scope = chain.scope()}));
  chain.clear_fault();
  chain.set_sequence(verifier.verdict().verified_through());
  chain.set_hash(ToHex(verifier.hash()));
  if (chain.sequence() == 0 ||
      (chain.sequence() <= chain.checkpoint().sequence() && !request.force()))
    return Result::UNCHANGED;
  if (request.dry_run()) return Result::WOULD_SIGN;
  ASSIGN_OR_RETURN(*chain.mutable_checkpoint(),
                   (SignAndStore<v1::AuditCheckpoint, sql::CheckpointInsert>(
                       tx, keys, audit::ChainId::Of(chain), chain.sequence(),
                       verifier.hash())));
  return Result::SIGNED;
}

}  // namespace

absl::StatusOr<v1::CheckpointAuditResponse> CheckpointChains(
    db::Transaction& tx, const audit::Keys& keys,
    const ChainSelection& selection,
    const v1::CheckpointAuditRequest& request) {
  if (!request.dry_run()) RETURN_IF_ERROR(keys.CheckCanSign());
  internal::v1::CheckpointRun run;
  if (std::string bytes;
      !absl::WebSafeBase64Unescape(request.resume_token(), &bytes) ||
      !run.ParseFromString(bytes))
    return Invalid("resume_token: is not from this request");

  v1::CheckpointAuditResponse response;
  for (int budget = kPagesInStep; budget > 0;) {
    ASSIGN_OR_RETURN(const std::optional<audit::ChainId> id,
                     NextChain(tx, selection, audit::ChainId::Of(run)));
    if (!id) return response;
    Result result;
    v1::AuditChain& chain = *result.mutable_chain();
    ASSIGN_OR_RETURN(chain, DescribeChain(tx, *id));

    // Verification starts at the last checkpoint, which proves that the new
    // entries link to the signed ones.
    const int64_t from =
        std::max(chain.checkpoint().sequence(),
                 request.dry_run() ? run.verified_through() : 0);
    audit::ChainVerifier verifier(keys, {.from = from});
    RETURN_IF_ERROR(VerifyChain(tx, *id, from, verifier, budget));
    // A chain that is signed part way has not been compared with its recorded
    // head. So a chain is left for the next step, unless it is this step's
    // first and is too long for one step.
    if (verifier.verdict().more() && !response.results().empty()) break;
    ASSIGN_OR_RETURN(const Result::Outcome outcome,
                     Conclude(tx, keys, request, verifier, chain));
    if (verifier.verdict().more()) {
      run.set_verified_through(verifier.verdict().verified_through());
      break;
    }
    result.set_outcome(outcome);
    *response.add_results() = std::move(result);
    run.set_environment(id->environment);
    run.set_scope(id->scope);
    run.clear_verified_through();
  }
  response.set_resume_token(absl::WebSafeBase64Escape(run.SerializeAsString()));
  return response;
}

}  // namespace postern::audit_log
