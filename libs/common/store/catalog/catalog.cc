#include "libs/common/store/catalog/catalog.h"

#include <cstdint>
#include <memory>
#include <set>
#include <utility>

#include "libs/common/domain/events/types.h"
#include "libs/common/platform/proto_time.h"
#include "libs/common/platform/status.h"
#include "libs/common/store/catalog/sql.h"

namespace postern::catalog {

absl::StatusOr<std::vector<v1::EventType>> ListTypes(db::Transaction& tx,
                                                     const TypeQuery& query) {
  ASSIGN_OR_RETURN(const auto rows, tx.Query(sql::TypeList{
                                        .after = query.after,
                                        .customers_only = query.customers_only,
                                        .descending = query.descending,
                                        .environment = query.environment,
                                        .limit = query.limit,
                                        .name = query.name,
                                        .with_archived = query.with_archived}));
  return rows.Map([](const auto& row) {
    v1::EventType type;
    type.set_name(std::string(row.name));
    type.set_customer_visible(row.customer_visible);
    type.set_description(std::string(row.description));
    type.set_example(std::string(row.example));
    type.set_no_consumer_reason(std::string(row.no_consumer_reason));
    type.mutable_redact()->Add(row.redact.begin(), row.redact.end());
    type.set_archived(row.archived);
    type.set_deprecated(row.deprecated);
    type.set_group(std::string(row.group_name));
    type.set_schemas(std::string(row.schemas));
    type.set_schema(std::string(row.schema));
    type.set_schema_mode(
        static_cast<v1::EventType::SchemaMode>(row.schema_mode));
    type.mutable_search()->Add(row.search.begin(), row.search.end());
    type.set_allocated_created_at(NewTimestamp(row.created_at));
    type.set_allocated_updated_at(NewTimestamp(row.updated_at));
    return type;
  });
}

absl::StatusOr<std::set<std::string>> FindUnoffered(
    db::Transaction& tx, std::string_view environment, bool customers_only,
    std::set<std::string> names) {
  ASSIGN_OR_RETURN(const auto rows, tx.Query(sql::TypeFindOffered{
                                        .customers_only = customers_only,
                                        .environment = environment,
                                        .names = names}));
  for (const auto& row : rows) names.erase(std::string(row.name));
  return names;
}

absl::Status Lock(db::Transaction& tx, std::string_view environment) {
  return tx.Execute(sql::CatalogLock{.environment = environment});
}

absl::Status WriteType(db::Transaction& tx, std::string_view environment,
                       const v1::EventType& type) {
  RETURN_IF_ERROR(
      tx.Execute(sql::TypeWrite{.archived = type.archived(),
                                .customer_visible = type.customer_visible(),
                                .deprecated = type.deprecated(),
                                .description = type.description(),
                                .environment = environment,
                                .example = type.example(),
                                .group = type.group(),
                                .name = type.name(),
                                .no_consumer_reason = type.no_consumer_reason(),
                                .redact = type.redact(),
                                .schema = type.schema(),
                                .schema_mode = type.schema_mode(),
                                .schemas = type.schemas(),
                                .search = type.search()}));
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
