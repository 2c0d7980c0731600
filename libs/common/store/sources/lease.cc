#include "libs/common/store/sources/lease.h"

#include <absl/strings/str_join.h>

#include "libs/common/domain/ids.h"
#include "libs/common/domain/sources/row.h"
#include "libs/common/platform/status.h"
#include "libs/common/store/sources/sql.h"

namespace postern::sources {

absl::StatusOr<std::optional<Receipts>> Lease::Claim(db::Transaction& tx) {
  const int64_t token = RandomId();
  ASSIGN_OR_RETURN(const auto rows,
                   tx.Query(sql::SourceClaim{.environment = config_.environment,
                                             .former = token_,
                                             .lease = length_,
                                             .name = config_.name,
                                             .token = token}));
  if (rows.empty()) return std::nullopt;
  token_ = token;
  Receipts receipts;
  for (size_t at = 0; at < rows[0].receipts.size(); at += kReceiptBytes)
    receipts.insert(rows[0].receipts.substr(at, kReceiptBytes));
  return receipts;
}

absl::Status Lease::Keep(db::Transaction& tx, const Receipts& receipts) const {
  const std::string joined = absl::StrJoin(receipts, "");
  ASSIGN_OR_RETURN(const auto held,
                   tx.Query(sql::SourceKeepReceipts{.lease = length_,
                                                    .name = config_.name,
                                                    .receipts = joined,
                                                    .token = token_}));
  if (!held.empty()) return absl::OkStatus();
  return absl::FailedPreconditionError("another relay has taken it over");
}

absl::Status Lease::Record(db::Transaction& tx, const Report& report,
                           bool renew) const {
  return tx.Execute(sql::SourceReport{
      .backlog = report.backlog.value_or(-1),
      .caught_up = report.caught_up,
      .error = report.error,
      .lease = renew ? length_ : absl::ZeroDuration(),
      .name = config_.name,
      .oldest_at = report.oldest_at.value_or(absl::InfiniteFuture()),
      .token = token_});
}

}  // namespace postern::sources
