#include "libs/common/store/catalog/catalog.h"

#include <cstdint>
#include <memory>
#include <set>
#include <utility>

#include "libs/common/domain/events/types.h"
#include "libs/common/platform/status.h"
#include "libs/common/store/catalog/sql.h"

namespace postern::catalog {

absl::StatusOr<std::vector<v1::EventType>> ListTypes(db::Transaction& tx,
                                                     const TypeQuery& query) {
  ASSIGN_OR_RETURN(const auto rows, tx.Query(sql::TypeList{
                                        .after = query.after,
                                        .customers_only = query.customers_only,
                                        .environment = query.environment,
                                        .limit = query.limit,
                                        .name = query.name}));
  return rows.Map([](const auto& row) {
    v1::EventType type;
    type.set_name(std::string(row.name));
    type.set_customer_visible(row.customer_visible);
    type.set_description(std::string(row.description));
    type.set_example(std::string(row.example));
    type.set_no_consumer_reason(std::string(row.no_consumer_reason));
    type.mutable_redact()->Add(row.redact.begin(), row.redact.end());
    return type;
  });
}

absl::Status Lock(db::Transaction& tx, std::string_view environment) {
  return tx.Execute(sql::CatalogLock{.environment = environment});
}

absl::Status WriteType(db::Transaction& tx, std::string_view environment,
                       const v1::EventType& type) {
  RETURN_IF_ERROR(
      tx.Execute(sql::TypeWrite{.customer_visible = type.customer_visible(),
                                .description = type.description(),
                                .environment = environment,
                                .example = type.example(),
                                .name = type.name(),
                                .no_consumer_reason = type.no_consumer_reason(),
                                .redact = type.redact()}));
  ASSIGN_OR_RETURN(const int64_t count,
                   tx.QueryValue(sql::TypeCount{.environment = environment}));
  if (std::cmp_less_equal(count, events::kMostCatalogued))
    return absl::OkStatus();
  return absl::FailedPreconditionError(
      fmt::format("name: the catalogue has {} types, and is full",
                  events::kMostCatalogued));
}

absl::StatusOr<bool> DeleteType(db::Transaction& tx,
                                std::string_view environment,
                                std::string_view name) {
  ASSIGN_OR_RETURN(
      const auto deleted,
      tx.Query(sql::TypeDelete{.environment = environment, .name = name}));
  return !deleted.empty();
}

absl::StatusOr<bool> RefusesUnknownTypes(db::Transaction& tx,
                                         std::string_view environment) {
  return tx.QueryValue(sql::CatalogRead{.environment = environment});
}

absl::Status SetRefusesUnknownTypes(db::Transaction& tx,
                                    std::string_view environment,
                                    bool refuses) {
  return tx.Execute(sql::CatalogConfigure{.environment = environment,
                                          .refuse_unknown_types = refuses});
}

absl::StatusOr<events::TypeSet> CustomerTypes::If(
    bool restricted, std::string_view environment) {
  if (!restricted) return events::TypeSet();
  events::TypeSet& known = known_[std::string(environment)];
  if (known != nullptr) return known;
  ASSIGN_OR_RETURN(const auto rows,
                   tx_.Query(sql::TypeListVisible{.environment = environment}));
  auto types = std::make_shared<std::set<std::string, std::less<>>>();
  types->emplace(events::kTestEventType);
  for (const auto& row : rows) types->emplace(row.name);
  return known = types;
}

}  // namespace postern::catalog
