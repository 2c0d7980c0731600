#include "libs/common/store/catalog/rules.h"

#include "libs/common/platform/status.h"
#include "libs/common/store/catalog/sql.h"

namespace postern::catalog {

absl::StatusOr<std::map<TypeKey, Rules>> ReadRules(
    db::Transaction& tx, const std::set<TypeKey>& types) {
  sql::TypeReadRules::Types wanted;
  for (const auto& [environment, name] : types)
    wanted.Add({.environment = environment, .name = name});
  ASSIGN_OR_RETURN(const auto rows,
                   tx.Query(sql::TypeReadRules{.types = wanted}));
  std::map<TypeKey, Rules> rules;
  for (const auto& row : rows) {
    rules[TypeKey(row.environment, row.name)] = {
        std::string(row.schema), row.schema_mode == v1::EventType::ENFORCE,
        row.search};
  }
  return rules;
}

absl::StatusOr<RulesInUse> SurveyRules(db::Transaction& tx) {
  ASSIGN_OR_RETURN(const auto rows, tx.Query(sql::TypeSurveyRules{}));
  return RulesInUse{rows[0].checked, rows[0].searched};
}

}  // namespace postern::catalog
