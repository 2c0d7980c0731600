#include "libs/common/store/sources/listing.h"

#include "libs/common/platform/proto_time.h"
#include "libs/common/platform/status.h"
#include "libs/common/store/age.h"
#include "libs/common/store/sources/sql.h"

namespace postern::sources {

absl::StatusOr<std::vector<v1::InstallationStatus::Source>> List(
    db::Transaction& tx, absl::Duration missing_after) {
  ASSIGN_OR_RETURN(const auto rows, tx.Query(sql::SourceList{}));
  return rows.Map([&](const auto& row) {
    v1::InstallationStatus::Source source;
    source.set_name(std::string(row.name));
    source.set_environment(std::string(row.environment));
    source.set_backlog(row.backlog);
    source.set_oldest_age_seconds(AgeInSeconds(row.oldest_at, tx.now()));
    source.set_error(std::string(row.error));
    source.set_allocated_last_drained_at(
        NewTimestamp(row.drained_at.value_or(absl::InfinitePast())));
    source.set_missing(tx.now() - row.seen_at > missing_after);
    return source;
  });
}

absl::StatusOr<std::vector<std::string>> Unlist(
    db::Transaction& tx, const std::vector<std::string>& listed,
    absl::Duration after) {
  ASSIGN_OR_RETURN(const auto rows, tx.Query(sql::SourceUnlist{
                                        .after = after, .listed = listed}));
  return rows.Map([](const auto& row) { return std::string(row.name); });
}

}  // namespace postern::sources
