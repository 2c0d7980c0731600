#include "libs/common/store/audit_log/chains.h"

#include <absl/time/time.h>

#include <algorithm>
#include <limits>

#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"
#include "libs/common/store/audit_log/record.h"
#include "libs/common/store/audit_log/sql.h"

namespace postern::audit_log {
namespace {

constexpr int kPageEntries = 2'000;
constexpr int kPageBytes = 2 << 20;

// The smallest string that sorts after `text`.
std::string After(const std::string& text) { return text + '\x01'; }

v1::AuditCheckpoint ToCheckpoint(const auto& row, absl::Time signed_at,
                                 const audit::ChainId& chain) {
  v1::AuditCheckpoint checkpoint;
  checkpoint.set_environment(chain.environment);
  checkpoint.set_scope(chain.scope);
  checkpoint.set_version(row.version);
  checkpoint.set_sequence(row.sequence);
  checkpoint.set_hash(row.hash);
  checkpoint.set_signed_at(absl::ToUnixMicros(signed_at));
  checkpoint.set_key_id(std::string(row.key_id));
  checkpoint.set_signature(row.signature);
  return checkpoint;
}

}  // namespace

absl::StatusOr<std::optional<audit::ChainId>> NextChain(
    db::Transaction& tx, const ChainSelection& selection,
    const audit::ChainId& after) {
  audit::ChainId from = std::max<audit::ChainId>(
      {after.environment, After(after.scope)}, {selection.environment, ""});
  while (true) {
    ASSIGN_OR_RETURN(const auto rows, tx.Query(sql::ChainFindFirst{
                                          .environment = from.environment,
                                          .scope = from.scope}));
    if (rows.empty()) return std::nullopt;
    audit::ChainId found{std::string(rows[0].environment),
                         std::string(rows[0].scope)};
    if (!selection.environment.empty() &&
        found.environment != selection.environment)
      return std::nullopt;
    if (selection.scopes.empty() || selection.scopes.contains(found.scope))
      return found;
    const auto wanted = selection.scopes.upper_bound(found.scope);
    from = wanted == selection.scopes.end()
               ? audit::ChainId{After(found.environment), ""}
               : audit::ChainId{found.environment, *wanted};
  }
}

absl::StatusOr<v1::AuditChain> DescribeChain(db::Transaction& tx,
                                             const audit::ChainId& chain) {
  ASSIGN_OR_RETURN(const auto rows,
                   tx.Query(sql::ChainDescribe{.environment = chain.environment,
                                               .scope = chain.scope}));
  const auto& row = rows[0];
  v1::AuditChain described;
  described.set_environment(chain.environment);
  described.set_scope(chain.scope);
  described.set_sequence(row.last_sequence);
  described.set_hash(ToHex(row.last_hash));
  if (!row.fault.empty()) described.mutable_fault()->ParseFromString(row.fault);
  if (row.signed_at)
    *described.mutable_checkpoint() = ToCheckpoint(row, *row.signed_at, chain);
  return described;
}

absl::StatusOr<v1::ReadAuditChainResponse> ReadChain(
    db::Transaction& tx, const audit::ChainId& chain, int64_t from) {
  constexpr int64_t kHighest = std::numeric_limits<int64_t>::max();
  // The first page also reads sequences below 1, so that a row forged there is
  // seen.
  const int64_t lowest = from > 1 ? from : std::numeric_limits<int64_t>::min();
  const int64_t beyond =
      std::clamp<int64_t>(from, 1, kHighest - kPageEntries) + kPageEntries;

  // The head and the checkpoints are read first, so that none is newer than the
  // entries.
  ASSIGN_OR_RETURN(const auto head,
                   tx.Query(sql::ChainReadHead{.environment = chain.environment,
                                               .scope = chain.scope}));
  ASSIGN_OR_RETURN(const auto checkpoints, tx.Query(sql::CheckpointReadRange{
                                               .beyond = beyond,
                                               .environment = chain.environment,
                                               .first = lowest,
                                               .scope = chain.scope}));
  ASSIGN_OR_RETURN(const auto entries, tx.Query(sql::EntryReadRange{
                                           .environment = chain.environment,
                                           .first = lowest,
                                           .limit = kPageEntries,
                                           .max_bytes = kPageBytes,
                                           .scope = chain.scope}));

  v1::ReadAuditChainResponse page;
  int64_t last = kHighest;
  for (const auto& entry : entries) {
    *page.add_entries() = ToRecord(entry);
    if (entry.more) last = entry.sequence;
  }
  if (last != kHighest) page.set_next(last + 1);
  for (const auto& checkpoint : checkpoints) {
    if (checkpoint.sequence <= last)
      *page.add_checkpoints() =
          ToCheckpoint(checkpoint, checkpoint.signed_at, chain);
  }
  if (!head.empty() && head[0].sequence >= lowest && head[0].sequence <= last) {
    page.set_head_sequence(head[0].sequence);
    page.set_head_hash(head[0].hash);
  }
  return page;
}

absl::Status VerifyChain(db::Transaction& tx, const audit::ChainId& chain,
                         int64_t from, audit::ChainVerifier& verifier,
                         int& budget) {
  do {
    ASSIGN_OR_RETURN(const v1::ReadAuditChainResponse page,
                     ReadChain(tx, chain, from));
    verifier.Add(page);
    from = page.next();
  } while (--budget > 0 && verifier.verdict().more());
  return absl::OkStatus();
}

absl::StatusOr<int64_t> CountBrokenChains(db::Transaction& tx) {
  return tx.QueryValue(sql::FaultCount{});
}

}  // namespace postern::audit_log
