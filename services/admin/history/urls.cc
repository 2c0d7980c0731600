#include "services/admin/history/urls.h"

#include "libs/common/domain/access/access.h"
#include "libs/common/platform/proto_time.h"
#include "libs/common/platform/status.h"

namespace postern::admin {

absl::StatusOr<UrlHistory> UrlHistory::Read(db::Transaction& tx,
                                            const Call& call,
                                            const endpoints::Record& endpoint) {
  UrlHistory history;
  ASSIGN_OR_RETURN(history.spans_, endpoints::ListUrls(tx, endpoint.id));
  std::erase_if(history.spans_, [&](const endpoints::UrlSpan& span) {
    access::Endpoint then = endpoint.resource();
    then.internal = then.internal || span.internal;
    return !call.May(access::Action::kInspect, then);
  });
  return history;
}

std::string UrlHistory::UrlOf(const v1::Attempt& attempt) const {
  const absl::Time time = FromProto(attempt.started_at());
  for (const endpoints::UrlSpan& span : spans_) {
    if (span.began_at <= time && time < span.ended_at) return span.url;
  }
  return "";
}

}  // namespace postern::admin
