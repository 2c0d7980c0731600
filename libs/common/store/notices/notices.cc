#include "libs/common/store/notices/notices.h"

#include <map>
#include <string_view>
#include <vector>

#include "libs/common/domain/events/notice.h"
#include "libs/common/domain/events/system_event.h"
#include "libs/common/domain/guard/url.h"
#include "libs/common/domain/ids.h"
#include "libs/common/domain/kinds/kinds.h"
#include "libs/common/platform/status.h"
#include "libs/common/store/event_log/insert.h"
#include "libs/common/store/notices/sql.h"

namespace postern::notices {
namespace {

// This is enough for the whole story of two endpoints.
constexpr int kMostDaily = 6;

}  // namespace

absl::StatusOr<Pass> EmitDue(db::Transaction& tx, absl::Duration after,
                             int limit) {
  RETURN_IF_ERROR(
      tx.Execute(sql::NoticeForget{.recovered = events::kRecoveredNotice}));
  ASSIGN_OR_RETURN(const auto due, tx.Query(sql::NoticeFindDue{
                                       .after = after,
                                       .failing = events::kFailingNotice,
                                       .giving_up = events::kGivingUpNotice,
                                       .kinds = kinds::ForCustomers(),
                                       .limit = limit,
                                       .mailer = v1::Endpoint::EMAIL,
                                       .most_daily = kMostDaily,
                                       .recovered = events::kRecoveredNotice}));
  sql::NoticeRecord::Notices sent;
  std::vector<events::SystemEvent> news;
  std::map<std::string_view, int> added;
  for (const auto& row : due) {
    if (row.sent_today + added[row.tenant_key]++ >= kMostDaily) continue;
    sent.Add({.endpoint_id = row.endpoint_id,
              .tenant_key = row.tenant_key,
              .type = row.type});
    news.push_back({row.type,
                    row.tenant_key,
                    {{"endpoint_id", FormatEndpointId(row.endpoint_id)},
                     {"origin", guard::OriginOf(row.url)},
                     {"error", row.last_error},
                     {"to", row.contact_email}}});
  }
  if (news.empty()) return Pass();
  RETURN_IF_ERROR(tx.Execute(sql::NoticeRecord{.notices = sent}));
  RETURN_IF_ERROR(event_log::Announce(tx, news));
  return Pass{loop::Progress::kMore, std::ssize(news)};
}

}  // namespace postern::notices
