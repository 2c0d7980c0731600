#include <string>

#include "libs/common/domain/access/access.h"
#include "libs/common/domain/audit/entry.h"
#include "libs/common/domain/audit/format.h"
#include "libs/common/domain/events/types.h"
#include "libs/common/platform/db/database.h"
#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"
#include "libs/common/store/audit_log/search.h"
#include "libs/common/store/audit_log/subjects.h"
#include "postern/v1/audit_chain.pb.h"
#include "services/admin/audit/entries.h"
#include "services/admin/paging.h"

namespace postern::admin {
namespace {

using Request = v1::ListAuditEntriesRequest;

// A token is a record that has only the fields of its sort key.
std::string SortKeyToken(const audit_log::SortKey& key) {
  v1::AuditRecord record;
  record.set_recorded_at(absl::ToUnixMicros(key.recorded_at));
  record.set_sequence(key.sequence);
  record.set_scope(key.scope);
  return record.SerializeAsString();
}

absl::StatusOr<audit_log::SortKey> StartOf(const Request& request,
                                           const Period& period) {
  if (request.page_token().empty()) return audit_log::SortKey{period.until};
  v1::AuditRecord last;
  if (!last.ParseFromString(request.page_token())) return BadPageToken();
  return audit_log::SortKeyOf(last);
}

// Cuts what was found down to a page, and returns the next page's token.
std::string CutToPage(audit_log::Found& found, int size) {
  size_t bytes = 0;
  for (int count = 0; count < std::ssize(found.records); ++count) {
    if (count == size || bytes > kPageBytes) {
      found.records.resize(count);
      return SortKeyToken(audit_log::SortKeyOf(found.records.back()));
    }
    bytes += found.records[count].ByteSizeLong();
  }
  return found.stopped_at ? SortKeyToken(*found.stopped_at) : "";
}

}  // namespace

absl::StatusOr<v1::ListAuditEntriesResponse> ListAuditEntries(
    const Call& call, const Request& request) {
  if (!request.scope().empty())
    RETURN_IF_ERROR(audit::CheckScope(request.scope()));
  ASSIGN_OR_RETURN(const std::string scope,
                   access::AuditScopeFor(call.caller, request.scope()));
  RETURN_IF_ERROR(CheckText("actor", request.actor(), audit::kMaxSubjectBytes));
  RETURN_IF_ERROR(
      CheckText("target", request.target(), audit::kMaxSubjectBytes));
  if (!request.action().empty())
    RETURN_IF_ERROR(
        Annotate("action", events::CheckTypePattern(request.action())));
  ASSIGN_OR_RETURN(const Period period, Period::Of(request));
  ASSIGN_OR_RETURN(const int size, PageSize(request.page_size()));
  ASSIGN_OR_RETURN(const audit_log::SortKey below, StartOf(request, period));

  // A tenant's key keeps to its own chain, so that neither its pages nor its
  // speed depend on other tenants.
  const audit_log::Query query{
      .environment = call.caller.environment(),
      .scope = scope,
      .actor = request.actor(),
      .target = request.target(),
      .action = request.action(),
      .since = period.since,
      .keep_to_scope = access::IsConfined(call.caller)};
  return call.db.Transact(
      [&](db::Transaction& tx) -> absl::StatusOr<v1::ListAuditEntriesResponse> {
        ASSIGN_OR_RETURN(audit_log::Found found,
                         audit_log::Search(tx, query, below, size + 1));
        v1::ListAuditEntriesResponse page;
        page.set_next_page_token(CutToPage(found, size));
        ASSIGN_OR_RETURN(
            const auto entries,
            audit_log::OpenRecords(tx, call.keyring, found.records));
        page.mutable_entries()->Add(entries.begin(), entries.end());
        return page;
      });
}

}  // namespace postern::admin
