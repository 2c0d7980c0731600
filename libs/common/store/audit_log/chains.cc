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
constexpr int64_t kHighest = std::numeric_limits<int64_t>::max();

// The smallest string that sorts after `text`.
std::string After(const std::string& text) { return text + '\x01'; }

absl::StatusOr<v1::ReadAuditChainResponse> ReadPage(db::Transaction& tx,
                                                    const audit::ChainId& chain,
                                                    int64_t from) {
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
      *page.add_checkpoints() = ToSigned<v1::AuditCheckpoint>(
          checkpoint, checkpoint.signed_at, chain);
  }
  if (!head.empty() && head[0].sequence >= lowest && head[0].sequence <= last) {
    page.set_head_sequence(head[0].sequence);
    page.set_head_hash(head[0].hash);
  }
  return page;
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
                                             const audit::ChainId& chain,
                                             absl::Time signed_before) {
  ASSIGN_OR_RETURN(const auto rows, tx.Query(sql::ChainDescribe{
                                        .environment = chain.environment,
                                        .scope = chain.scope,
                                        .signed_before = signed_before}));
  const auto& row = rows[0];
  v1::AuditChain described;
  described.set_environment(chain.environment);
  described.set_scope(chain.scope);
  described.set_sequence(row.last_sequence);
  described.set_hash(ToHex(row.last_hash));
  described.set_archived_through(row.archived);
  if (!row.fault.empty()) described.mutable_fault()->ParseFromString(row.fault);
  if (row.signed_at)
    *described.mutable_checkpoint() =
        ToSigned<v1::AuditCheckpoint>(row, *row.signed_at, chain);
  return described;
}

absl::StatusOr<std::optional<v1::AuditAnchor>> ReadAnchor(
    db::Transaction& tx, const audit::ChainId& chain) {
  ASSIGN_OR_RETURN(const auto rows,
                   tx.Query(sql::AnchorRead{.environment = chain.environment,
                                            .scope = chain.scope}));
  if (rows.empty()) return std::nullopt;
  return ToSigned<v1::AuditAnchor>(rows[0], rows[0].signed_at, chain);
}

absl::StatusOr<v1::ReadAuditChainResponse> ReadChain(
    db::Transaction& tx, const audit::ChainId& chain, int64_t from) {
  from = std::max<int64_t>(from, 1);
  ASSIGN_OR_RETURN(const auto anchor, ReadAnchor(tx, chain));
  const bool archived = anchor && anchor->sequence() >= from;
  if (archived) from = std::min(anchor->sequence(), kHighest - 1) + 1;
  ASSIGN_OR_RETURN(v1::ReadAuditChainResponse page, ReadPage(tx, chain, from));
  if (archived) *page.mutable_anchor() = *anchor;

  // Entries that were deleted behind a new anchor must not look lost.
  ASSIGN_OR_RETURN(const auto later, ReadAnchor(tx, chain));
  if (later && later->sequence() >= from && later->sequence() != kHighest)
    return audit::ArchivedMeanwhile();
  return page;
}

absl::Status VerifyChain(db::Transaction& tx, const audit::ChainId& chain,
                         int64_t from, audit::ChainVerifier& verifier,
                         int& budget) {
  do {
    ASSIGN_OR_RETURN(const v1::ReadAuditChainResponse page,
                     ReadChain(tx, chain, from));
    if (page.has_anchor() && verifier.verdict().more())
      return audit::ArchivedMeanwhile();
    verifier.Add(page);
    from = page.next();
  } while (--budget > 0 && verifier.verdict().more());
  return absl::OkStatus();
}

absl::StatusOr<int64_t> CountBrokenChains(db::Transaction& tx) {
  return tx.QueryValue(sql::FaultCount{});
}

absl::StatusOr<FeaturesUsed> FindFeaturesUsed(db::Transaction& tx) {
  ASSIGN_OR_RETURN(const auto rows, tx.Query(sql::UseFind{}));
  return FeaturesUsed{rows[0].archived, rows[0].written_by_sql};
}

}  // namespace postern::audit_log
