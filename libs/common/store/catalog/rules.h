#pragma once

#include <absl/status/statusor.h>

#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "libs/common/platform/db/database.h"
#include "postern/v1/catalog.pb.h"

namespace postern::catalog {

// What fan-out does with the payloads of one type.
struct Rules {
  // Empty if they are not checked.
  std::string schema;
  bool enforced = false;
  std::vector<std::string> search;
};

// An environment, and a type's name in it.
using TypeKey = std::pair<std::string, std::string>;

absl::StatusOr<std::map<TypeKey, Rules>> ReadRules(
    db::Transaction& tx, const std::set<TypeKey>& types);

// Whether any type of any environment has such a rule.
struct RulesInUse {
  bool checked = false;
  bool searched = false;
};

absl::StatusOr<RulesInUse> SurveyRules(db::Transaction& tx);

}  // namespace postern::catalog
