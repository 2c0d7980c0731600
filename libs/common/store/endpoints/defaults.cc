#include "libs/common/store/endpoints/defaults.h"

#include "libs/common/platform/status.h"
#include "libs/common/store/endpoints/sql.h"

namespace postern::endpoints {

absl::StatusOr<v1::EndpointDefaults> ReadDefaults(
    db::Transaction& tx, std::string_view environment) {
  ASSIGN_OR_RETURN(const auto rows,
                   tx.Query(sql::DefaultsRead{.environment = environment}));
  v1::EndpointDefaults defaults;
  if (!rows.empty()) defaults.ParseFromString(rows[0].defaults);
  return defaults;
}

absl::Status WriteDefaults(db::Transaction& tx, std::string_view environment,
                           const v1::EndpointDefaults& defaults) {
  return tx.Execute(sql::DefaultsWrite{.defaults = defaults.SerializeAsString(),
                                       .environment = environment});
}

}  // namespace postern::endpoints
