#include "services/admin/audit/chains.h"

#include <absl/strings/escaping.h>

#include <algorithm>
#include <string>

#include "libs/common/domain/access/access.h"
#include "libs/common/domain/audit/format.h"
#include "libs/common/domain/audit/verifier.h"
#include "libs/common/platform/db/database.h"
#include "libs/common/platform/json/json.h"
#include "libs/common/platform/proto_time.h"
#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"
#include "libs/common/store/audit_log/archive.h"
#include "libs/common/store/audit_log/chains.h"
#include "libs/common/store/audit_log/checkpoints.h"
#include "libs/common/store/chores/chores.h"
#include "libs/common/store/chores/exclusive.h"
#include "libs/common/store/monitoring/releases.h"
#include "services/admin/paging.h"

namespace postern::admin {
namespace {

constexpr int kMostScopes = 100;

// A tampered row can make a chain of any name, and it must be readable too.
constexpr size_t kChainNameBytes = 4 << 10;

absl::StatusOr<std::string> EnvironmentFor(const Call& call,
                                           const std::string& named) {
  if (named.empty() || named == call.caller.environment())
    return call.caller.environment();
  RETURN_IF_ERROR(
      Annotate("environment",
               call.Check(access::Action::kRead, access::Environment{named})));
  RETURN_IF_ERROR(CheckText("environment", named, kChainNameBytes));
  return named;
}

absl::StatusOr<audit::ChainId> ChainFor(const Call& call, const auto& request) {
  audit::ChainId chain;
  ASSIGN_OR_RETURN(chain.environment,
                   EnvironmentFor(call, request.environment()));
  RETURN_IF_ERROR(CheckText("scope", request.scope(), kChainNameBytes));
  ASSIGN_OR_RETURN(chain.scope,
                   access::AuditScopeFor(call.caller, request.scope()));
  if (chain.scope.empty()) return Invalid("scope: is required");
  if constexpr (requires { request.from(); }) {
    if (request.from() < 0) return Invalid("from: must not be negative");
  }
  return chain;
}

absl::StatusOr<audit_log::ChainSelection> SelectionFor(const Call& call,
                                                       const auto& request) {
  audit_log::ChainSelection selection;
  if (!request.environment().empty() ||
      !call.May(access::Action::kRead, access::Installation())) {
    ASSIGN_OR_RETURN(selection.environment,
                     EnvironmentFor(call, request.environment()));
  }
  if (request.scopes_size() > kMostScopes)
    return Invalid("scopes: has more than {}", kMostScopes);
  for (const std::string& named : request.scopes()) {
    RETURN_IF_ERROR(audit::CheckScope(named));
    ASSIGN_OR_RETURN(const std::string scope,
                     access::AuditScopeFor(call.caller, named));
    selection.scopes.insert(scope);
  }
  if (access::IsConfined(call.caller))
    selection.scopes = {audit::ScopeOf(call.caller.tenant())};
  return selection;
}

// A token is the last chain of the page before, with a NUL in the middle.
std::string ChainToken(const audit::ChainId& last) {
  return absl::WebSafeBase64Escape(last.environment + '\0' + last.scope);
}

absl::StatusOr<audit::ChainId> ParseChainToken(const std::string& token) {
  if (token.empty()) return audit::ChainId();
  std::string text;
  if (!absl::WebSafeBase64Unescape(token, &text) ||
      std::ranges::count(text, '\0') != 1)
    return BadPageToken();
  const size_t middle = text.find('\0');
  return audit::ChainId{text.substr(0, middle), text.substr(middle + 1)};
}

absl::Status Anchor(db::Transaction& tx, const Call& call,
                    const audit::ChainId& chain,
                    const v1::ArchiveAuditChainRequest& request) {
  ASSIGN_OR_RETURN(const bool is_new,
                   audit_log::AnchorChain(tx, call.audit_keys, chain, request));
  if (!is_new) return absl::OkStatus();
  RETURN_IF_ERROR(monitoring::CheckAllUpgraded(tx, "an archive"));
  if (request.dry_run()) return absl::OkStatus();
  const bool is_own = chain.environment == call.caller.environment();
  return call.Audit(
      tx, {.action = "audit.archive",
           .scope = std::string(is_own ? audit::kEnvironmentScope
                                       : audit::kPlatformScope),
           .context = json::Object()
                          .Text("environment", chain.environment)
                          .Text("scope", chain.scope)
                          .Json("last", std::to_string(request.last()))
                          .Close()});
}

}  // namespace

absl::StatusOr<v1::ListAuditChainsResponse> ListAuditChains(
    const Call& call, const v1::ListAuditChainsRequest& request) {
  ASSIGN_OR_RETURN(const audit_log::ChainSelection selection,
                   SelectionFor(call, request));
  ASSIGN_OR_RETURN(const int size, PageSize(request.page_size()));
  ASSIGN_OR_RETURN(audit::ChainId last, ParseChainToken(request.page_token()));
  const absl::Time signed_before = request.has_signed_before()
                                       ? FromProto(request.signed_before())
                                       : absl::InfiniteFuture();
  v1::ListAuditChainsResponse page;
  for (const std::string& key : call.audit_keys.PublicKeys())
    page.add_public_keys(key);
  RETURN_IF_ERROR(call.db.Transact([&](db::Transaction& tx) {
    while (true) {
      ASSIGN_OR_RETURN(const auto next,
                       audit_log::NextChain(tx, selection, last));
      if (!next) return absl::OkStatus();
      if (page.chains_size() == size) break;
      last = *next;
      ASSIGN_OR_RETURN(*page.add_chains(),
                       audit_log::DescribeChain(tx, last, signed_before));
    }
    page.set_next_page_token(ChainToken(last));
    return absl::OkStatus();
  }));
  return page;
}

absl::StatusOr<v1::ReadAuditChainResponse> ReadAuditChain(
    const Call& call, const v1::ReadAuditChainRequest& request) {
  ASSIGN_OR_RETURN(const audit::ChainId chain, ChainFor(call, request));
  return call.db.Transact([&](db::Transaction& tx) {
    return audit_log::ReadChain(tx, chain, request.from());
  });
}

absl::StatusOr<v1::VerifyAuditChainResponse> VerifyAuditChain(
    const Call& call, const v1::VerifyAuditChainRequest& request) {
  ASSIGN_OR_RETURN(const audit::ChainId chain, ChainFor(call, request));
  audit::Range range{.from = std::max<int64_t>(request.from(), 1)};
  if (request.to() != 0) range.to = request.to();
  if (range.to < range.from) return Invalid("to: must not be below from");
  audit::ChainVerifier verifier(call.audit_keys, range);
  int budget = audit_log::kPagesInStep;
  RETURN_IF_ERROR(call.db.Transact([&](db::Transaction& tx) {
    return audit_log::VerifyChain(tx, chain, range.ReadFrom(), verifier,
                                  budget);
  }));
  return verifier.verdict();
}

absl::StatusOr<v1::CheckpointAuditResponse> CheckpointAudit(
    const Call& call, const v1::CheckpointAuditRequest& request) {
  ASSIGN_OR_RETURN(const audit_log::ChainSelection selection,
                   SelectionFor(call, request));
  return call.db.Transact([&](db::Transaction& tx) {
    return audit_log::CheckpointChains(tx, call.audit_keys, selection, request);
  });
}

absl::StatusOr<v1::ArchiveAuditChainResponse> ArchiveAuditChain(
    const Call& call, const v1::ArchiveAuditChainRequest& request) {
  ASSIGN_OR_RETURN(const audit::ChainId chain, ChainFor(call, request));
  if (request.first() < 1 || request.last() < request.first())
    return Invalid("first: must be from 1 to last");
  if (!request.confirm() && !request.dry_run())
    return absl::FailedPreconditionError(
        "confirm: is required, since this deletes entries and rules out a "
        "rollback");
  if (request.resume_token().empty()) {
    const auto anchor = [&](db::Transaction& tx) -> absl::StatusOr<Pass> {
      RETURN_IF_ERROR(Anchor(tx, call, chain, request));
      return Pass();
    };
    // Under this lock, a new stream is either seen here or starts at the
    // anchor.
    RETURN_IF_ERROR(chores::RunExclusively(call.db, chores::kStreamsChore,
                                           db::IfLocked::kWait, anchor)
                        .status());
  }
  if (request.dry_run()) return v1::ArchiveAuditChainResponse();
  return call.db.Transact([&](db::Transaction& tx) {
    return audit_log::DeleteArchived(tx, call.audit_keys, chain, request);
  });
}

}  // namespace postern::admin
