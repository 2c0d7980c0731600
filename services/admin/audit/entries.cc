#include "services/admin/audit/entries.h"

#include <span>
#include <string>
#include <vector>

#include "libs/common/domain/access/access.h"
#include "libs/common/domain/audit/entry.h"
#include "libs/common/domain/audit/format.h"
#include "libs/common/platform/db/database.h"
#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"
#include "libs/common/store/audit_log/append.h"
#include "libs/common/store/audit_log/subjects.h"
#include "postern/v1/audit_chain.pb.h"

namespace postern::admin {
namespace {

constexpr int kMostAppended = 1'000;

// Gives the entry its scope, if it is valid and the caller may write there.
absl::Status AdmitEntry(const Call& call, v1::AuditEntry& entry) {
  ASSIGN_OR_RETURN(*entry.mutable_scope(),
                   access::AuditScopeFor(call.caller, entry.scope()));
  if (entry.scope().empty())
    entry.set_scope(std::string(audit::kEnvironmentScope));
  RETURN_IF_ERROR(Annotate(
      "scope",
      call.Check(access::Action::kChange, access::AuditChain{entry.scope()})));
  return audit::CheckEntry(entry);
}

absl::StatusOr<std::vector<v1::AuditRecord>> Append(
    const Call& call, std::span<const v1::AuditEntry> entries) {
  return call.db.Transact(
      [&](db::Transaction& tx) -> absl::StatusOr<std::vector<v1::AuditRecord>> {
        RETURN_IF_ERROR(call.ticket.Punch(tx));
        return audit_log::Append(tx, &call.keyring, call.caller.environment(),
                                 call.caller.id(), entries);
      });
}

}  // namespace

absl::StatusOr<v1::AuditEntry> AppendAuditEntry(
    const Call& call, const v1::AppendAuditEntryRequest& request) {
  v1::AuditEntry entry = request.entry();
  RETURN_IF_ERROR(AdmitEntry(call, entry));
  ASSIGN_OR_RETURN(const auto records, Append(call, {&entry, 1}));
  return audit::ShowRecord(records.front());
}

absl::StatusOr<v1::AppendAuditEntriesResponse> AppendAuditEntries(
    const Call& call, const v1::AppendAuditEntriesRequest& request) {
  if (request.entries().empty() || request.entries_size() > kMostAppended)
    return Invalid("entries: needs 1 to {}", kMostAppended);
  std::vector entries(request.entries().begin(), request.entries().end());
  for (size_t i = 0; i < entries.size(); ++i)
    RETURN_IF_ERROR(
        Annotate(fmt::format("entries[{}]", i), AdmitEntry(call, entries[i])));
  ASSIGN_OR_RETURN(const auto records, Append(call, entries));
  v1::AppendAuditEntriesResponse response;
  for (const v1::AuditRecord& record : records)
    *response.add_entries() = audit::ShowRecord(record);
  return response;
}

absl::StatusOr<v1::EraseAuditSubjectResponse> EraseAuditSubject(
    const Call& call, const v1::EraseAuditSubjectRequest& request) {
  const std::string& subject = request.subject();
  if (subject.empty()) return Invalid("subject: is required");
  RETURN_IF_ERROR(CheckText("subject", subject, audit::kMaxSubjectBytes));
  if (subject == call.caller.id())
    return absl::PermissionDeniedError(
        "subject: a key cannot erase its own trail");
  v1::EraseAuditSubjectResponse response;
  RETURN_IF_ERROR(call.db.Transact([&](db::Transaction& tx) {
    ASSIGN_OR_RETURN(
        const bool erased,
        audit_log::EraseSubject(tx, call.caller.environment(), subject));
    response.set_erased(erased);
    if (!erased) return absl::OkStatus();
    // The entry has no context, because that would give the subject a new key.
    return call.Audit(tx, {.action = "audit.erase", .target = subject});
  }));
  return response;
}

}  // namespace postern::admin
