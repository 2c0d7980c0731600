#include "libs/common/store/migrations/guest.h"

#include "libs/common/platform/status.h"
#include "libs/common/store/migrations/sql.h"

namespace postern::migrations {

absl::StatusOr<std::optional<std::string>> FindPublication(
    db::Transaction& tx) {
  ASSIGN_OR_RETURN(const auto rows, tx.Query(sql::PublicationFind{}));
  if (rows.empty()) return std::nullopt;
  return std::string(rows[0].pubname);
}

std::string WarnOfPublication(std::string_view name) {
  return fmt::format(
      "the publication \"{}\" is FOR ALL TABLES, which takes in Postern's. Its "
      "subscribers halt at a table or column that they lack, and fields marked "
      "`redact` pass through its slots in the clear. Make it list its tables, "
      "or keep Postern in a database of its own and add this one as a source "
      "(`postern sources sql`), which adds just one table",
      name);
}

std::string RefusePublication(std::string_view name) {
  return WarnOfPublication(name) +
         ". To go on as it is, pass --despite-publication";
}

absl::StatusOr<bool> RightsAreLost(db::Transaction& tx,
                                   const std::string& schema) {
  return tx.QueryValue(sql::RightsAreLost{.schema = schema});
}

absl::StatusOr<bool> RestoreRights(db::Database& db) {
  return db.Transact([&](db::Transaction& tx) -> absl::StatusOr<bool> {
    ASSIGN_OR_RETURN(const bool lost, RightsAreLost(tx, db.schema()));
    if (!lost) return false;
    RETURN_IF_ERROR(
        tx.Script(fmt::format("GRANT USAGE ON SCHEMA \"{0}\" TO PUBLIC;"
                              "REVOKE ALL ON ALL FUNCTIONS IN SCHEMA \"{0}\" "
                              "FROM PUBLIC",
                              db.schema()))
            .status());
    // For any role but the owner, PostgreSQL only warns.
    ASSIGN_OR_RETURN(const bool still_lost, RightsAreLost(tx, db.schema()));
    if (!still_lost) return true;
    return absl::FailedPreconditionError(
        "the schema has lost its rights, and only its owner can put them back; "
        "run `postern migrate` as that role");
  });
}

}  // namespace postern::migrations
