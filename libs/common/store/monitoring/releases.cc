#include "libs/common/store/monitoring/releases.h"

#include "libs/common/domain/kinds/kinds.h"
#include "libs/common/platform/duration.h"
#include "libs/common/platform/status.h"
#include "libs/common/store/audit_log/chains.h"
#include "libs/common/store/catalog/rules.h"
#include "libs/common/store/endpoints/endpoints.h"
#include "libs/common/store/monitoring/heartbeats.h"
#include "libs/common/store/monitoring/sql.h"
#include "libs/common/store/queue/measure.h"
#include "libs/common/store/sources/listing.h"
#include "libs/common/store/tenants/tenants.h"

namespace postern::monitoring {
namespace {

constexpr int kMostCounted = 2'000;

}  // namespace

absl::Status CheckAllUpgraded(db::Transaction& tx, std::string_view feature) {
  ASSIGN_OR_RETURN(
      const auto rows,
      tx.Query(sql::HeartbeatFindEarlier{.within = kMissingAfter}));
  if (rows.empty()) return absl::OkStatus();
  return absl::FailedPreconditionError(
      fmt::format("{} needs every service to be upgraded, and the earlier "
                  "release's {} was at work in the last {}",
                  feature, rows[0].service, DurationText(kMissingAfter)));
}

absl::StatusOr<std::vector<std::string>> DescribeRollback(db::Transaction& tx) {
  ASSIGN_OR_RETURN(const auto features,
                   endpoints::CountFeatures(tx, kMostCounted));
  ASSIGN_OR_RETURN(const auto used, audit_log::FindFeaturesUsed(tx));
  ASSIGN_OR_RETURN(const queue::Survey queue, queue::TakeSurvey(tx));
  ASSIGN_OR_RETURN(const bool limited, tenants::AnyLimited(tx));
  ASSIGN_OR_RETURN(const auto listed, sources::List(tx, kMissingAfter));
  ASSIGN_OR_RETURN(const catalog::RulesInUse rules, catalog::SurveyRules(tx));
  std::vector<std::string> sentences;
  for (const auto& [name, count] : features) {
    if (const kinds::Feature* feature = kinds::FindFeature(name))
      sentences.push_back(fmt::format("Deliveries to {} {} ({} in use).",
                                      feature->noun, feature->loss, count));
  }
  if (used.sql_entries)
    sentences.emplace_back(
        "Entries from postern.audit() would wait, with their personal fields "
        "in the clear.");
  if (used.archives)
    sentences.emplace_back(
        "Archived audit chains would read as broken, so do not roll back.");
  if (queue.any_critical)
    sentences.emplace_back("Critical endpoints would raise no alarm.");
  if (limited) sentences.emplace_back("Tenants' rate limits would not apply.");
  if (rules.checked)
    sentences.emplace_back("No event would be checked against its schema.");
  if (rules.searched)
    sentences.emplace_back(
        "New events would never be found by their search values.");
  if (!listed.empty())
    sentences.emplace_back("Rows in sources would wait there.");
  return sentences;
}

}  // namespace postern::monitoring
