#include "services/admin/operations/dead_letters.h"

#include <vector>

#include "libs/common/domain/ids.h"
#include "libs/common/platform/db/database.h"
#include "libs/common/platform/status.h"
#include "libs/common/store/outbox/dead_letters.h"
#include "services/admin/paging.h"

namespace postern::admin {

absl::StatusOr<v1::ListDeadLettersResponse> ListDeadLetters(
    const Call& call, const v1::ListDeadLettersRequest& request) {
  ASSIGN_OR_RETURN(const int size, PageSize(request.page_size()));
  const auto after = request.page_token().empty()
                         ? EventId()
                         : EventId::Parse(request.page_token());
  if (!after.ok()) return BadPageToken();
  ASSIGN_OR_RETURN(std::vector<v1::DeadLetter> letters,
                   call.db.Transact([&](db::Transaction& tx) {
                     return outbox::ListDeadLetters(
                         tx, call.caller.environment(), *after, size + 1);
                   }));
  v1::ListDeadLettersResponse page;
  if (DropSpare(letters, size))
    page.set_next_page_token(letters.back().event_id());
  page.mutable_dead_letters()->Add(letters.begin(), letters.end());
  return page;
}

absl::StatusOr<v1::RequeueDeadLetterResponse> RequeueDeadLetter(
    const Call& call, const v1::RequeueDeadLetterRequest& request) {
  ASSIGN_OR_RETURN(const EventId event,
                   Annotate("event_id", EventId::Parse(request.event_id())));
  RETURN_IF_ERROR(call.db.Transact([&](db::Transaction& tx) {
    ASSIGN_OR_RETURN(
        const bool requeued,
        outbox::RequeueDeadLetter(tx, call.caller.environment(), event));
    if (!requeued)
      return absl::NotFoundError("event_id: there is no dead letter " +
                                 event.ToString());
    return call.Audit(
        tx, {.action = "dead_letter.requeue", .target = event.ToString()});
  }));
  return v1::RequeueDeadLetterResponse();
}

}  // namespace postern::admin
