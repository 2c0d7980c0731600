#pragma once

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include <cstdint>
#include <optional>
#include <set>
#include <string>

#include "libs/common/domain/audit/format.h"
#include "libs/common/domain/audit/verifier.h"
#include "libs/common/platform/db/database.h"
#include "postern/v1/audit_chain.pb.h"

// Reads chains without locking them.

namespace postern::audit_log {

// Which chains a call is about. Whatever is empty means any.
struct ChainSelection {
  std::string environment;
  std::set<std::string> scopes;
};

// The first selected chain after `after`. The empty id comes before all.
absl::StatusOr<std::optional<audit::ChainId>> NextChain(
    db::Transaction& tx, const ChainSelection& selection,
    const audit::ChainId& after);

absl::StatusOr<v1::AuditChain> DescribeChain(
    db::Transaction& tx, const audit::ChainId& chain,
    absl::Time signed_before = absl::InfiniteFuture());

absl::StatusOr<std::optional<v1::AuditAnchor>> ReadAnchor(
    db::Transaction& tx, const audit::ChainId& chain);

// As ReadAuditChain answers. ABORTED if the chain is archived meanwhile.
absl::StatusOr<v1::ReadAuditChainResponse> ReadChain(
    db::Transaction& tx, const audit::ChainId& chain, int64_t from);

// Gives `verifier` pages from `from` on, until the chain ends or breaks or
// `budget` of them is spent.
absl::Status VerifyChain(db::Transaction& tx, const audit::ChainId& chain,
                         int64_t from, audit::ChainVerifier& verifier,
                         int& budget);

// The pages that one transaction reads, in about a second.
inline constexpr int kPagesInStep = 50;

// How many chains failed when they were last to be signed.
absl::StatusOr<int64_t> CountBrokenChains(db::Transaction& tx);

// Which features that the first release lacks have been used.
struct FeaturesUsed {
  bool archives = false;
  bool sql_entries = false;
};

absl::StatusOr<FeaturesUsed> FindFeaturesUsed(db::Transaction& tx);

}  // namespace postern::audit_log
