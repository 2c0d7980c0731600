#include "services/admin/operations/usage.h"

#include <absl/strings/escaping.h>
#include <absl/time/civil_time.h>
#include <absl/time/time.h>

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "libs/common/domain/events/types.h"
#include "libs/common/platform/db/database.h"
#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"
#include "libs/common/store/usage/traffic.h"
#include "libs/common/store/usage/usage.h"
#include "services/admin/paging.h"

namespace postern::admin {
namespace {

// Returns the day's first moment.
absl::StatusOr<absl::Time> ParseDay(std::string_view text,
                                    absl::Time if_empty) {
  if (text.empty()) return if_empty;
  absl::CivilDay day;
  if (!absl::ParseCivilTime(ToAbsl(text), &day) || day.year() < 1970 ||
      day.year() > 9999) {
    return Invalid("\"{}\" is not a date such as 2030-01-31", Printable(text));
  }
  return absl::FromCivil(day, absl::UTCTimeZone());
}

// A page token is the last item of the page before.
absl::StatusOr<v1::Usage> ParseUsageToken(const std::string& token) {
  v1::Usage last;
  std::string bytes;
  if (absl::WebSafeBase64Unescape(token, &bytes) &&
      last.ParseFromString(bytes) && token.empty() == last.day().empty() &&
      ParseDay(last.day(), {}).ok() &&
      (last.tenant() + last.type()).find('\0') == std::string::npos) {
    return last;
  }
  return BadPageToken();
}

}  // namespace

absl::StatusOr<v1::ListUsageResponse> ListUsage(
    const Call& call, const v1::ListUsageRequest& request) {
  if (!request.type().empty())
    RETURN_IF_ERROR(Annotate("type", events::CheckTypePattern(request.type())));
  ASSIGN_OR_RETURN(const std::string tenant, call.Tenant(request.tenant()));
  ASSIGN_OR_RETURN(const int size, PageSize(request.page_size()));
  ASSIGN_OR_RETURN(
      const absl::Time first,
      Annotate("first_day", ParseDay(request.first_day(), absl::UnixEpoch())));
  ASSIGN_OR_RETURN(const absl::Time last,
                   Annotate("last_day", ParseDay(request.last_day(),
                                                 absl::InfiniteFuture())));
  if (last < first) return Invalid("last_day: is before first_day");
  ASSIGN_OR_RETURN(const v1::Usage after,
                   ParseUsageToken(request.page_token()));
  ASSIGN_OR_RETURN(const absl::Time after_day,
                   ParseDay(after.day(), absl::InfinitePast()));

  const usage::Query query{.environment = call.caller.environment(),
                           .tenant = tenant,
                           .type_pattern = request.type(),
                           .first_day = first,
                           .last_day = last,
                           .after_day = after_day,
                           .after_tenant = after.tenant(),
                           .after_type = after.type(),
                           .limit = size + 1};
  ASSIGN_OR_RETURN(std::vector<v1::Usage> counts,
                   call.db.Transact([&](db::Transaction& tx) {
                     return usage::List(tx, query);
                   }));
  v1::ListUsageResponse page;
  if (DropSpare(counts, size))
    page.set_next_page_token(
        absl::WebSafeBase64Escape(counts.back().SerializeAsString()));
  page.mutable_usage()->Add(counts.begin(), counts.end());
  return page;
}

absl::StatusOr<v1::Traffic> GetTraffic(const Call& call,
                                       const v1::GetTrafficRequest& request) {
  return usage::ReadTraffic(call.db, call.caller.environment(), request);
}

}  // namespace postern::admin
