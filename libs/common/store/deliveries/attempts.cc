#include "libs/common/store/deliveries/attempts.h"

#include <absl/strings/str_split.h>

#include "libs/common/platform/proto_time.h"
#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"
#include "libs/common/store/deliveries/keys.h"
#include "libs/common/store/deliveries/sql.h"

namespace postern::deliveries {
namespace {

constexpr int kMostFound = 100;

v1::Attempt ToAttempt(const sql::AttemptList::Row& row) {
  v1::Attempt attempt;
  attempt.set_number(row.number);
  attempt.set_allocated_started_at(NewTimestamp(row.started_at));
  attempt.set_allocated_duration(
      NewDuration(absl::Milliseconds(row.duration_ms)));
  attempt.set_status_code(row.status_code);
  attempt.set_response(row.response);
  for (const absl::string_view line :
       absl::StrSplit(row.response_headers, '\n', absl::SkipEmpty())) {
    const std::string_view header = FromAbsl(line);
    attempt.add_response_headers(IsUtf8(header)
                                     ? std::string(header)
                                     : Printable(header, header.size()));
  }
  attempt.set_error(std::string(row.error));
  attempt.set_refused(row.refused);
  return attempt;
}

}  // namespace

absl::StatusOr<std::vector<v1::Attempt>> ReadAttempts(db::Transaction& tx,
                                                      const Position& delivery,
                                                      int last, int most) {
  ASSIGN_OR_RETURN(const auto rows,
                   tx.Query(sql::AttemptList{.after = last - most,
                                             .endpoint_id = delivery.endpoint,
                                             .last = last,
                                             .sequence = delivery.sequence}));
  return rows.Map(ToAttempt);
}

absl::StatusOr<std::vector<AttemptSummary>> FindAttempts(
    db::Transaction& tx, std::span<const Position> positions) {
  ASSIGN_OR_RETURN(const auto rows,
                   tx.Query(sql::AttemptFind{
                       .deliveries = KeysAt<sql::AttemptFind>(positions),
                       .most = kMostFound}));
  return rows.Map([](const auto& row) {
    return AttemptSummary{row.started_at, row.endpoint_id, row.sequence,
                          row.number,     row.status_code, row.failed};
  });
}

absl::Status ReplaceResponse(db::Transaction& tx, const Position& delivery,
                             int number, const std::string& response) {
  return tx.Execute(
      sql::AttemptReplaceResponse{.endpoint_id = delivery.endpoint,
                                  .number = number,
                                  .response = response,
                                  .sequence = delivery.sequence});
}

}  // namespace postern::deliveries
