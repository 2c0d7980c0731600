#include "libs/common/store/tenants/tenants.h"

#include <string>

#include "libs/common/domain/tenant.h"
#include "libs/common/platform/proto_time.h"
#include "libs/common/platform/status.h"
#include "libs/common/store/tenants/sql.h"

namespace postern::tenants {
namespace {

template <typename Row>
v1::Tenant ToTenant(const Row& row) {
  v1::Tenant tenant;
  tenant.ParseFromString(row.metadata);
  tenant.set_id(std::string(TenantOf(row.tenant_key)));
  tenant.set_name(std::string(row.name));
  tenant.set_contact_email(std::string(row.contact_email));
  tenant.set_rate_limit(row.rate_limit);
  tenant.set_allocated_created_at(NewTimestamp(row.created_at));
  tenant.set_allocated_updated_at(NewTimestamp(row.updated_at));
  return tenant;
}

}  // namespace

absl::StatusOr<std::optional<v1::Tenant>> Read(db::Transaction& tx,
                                               std::string_view tenant_key) {
  ASSIGN_OR_RETURN(const auto rows,
                   tx.Query(sql::TenantRead{.tenant_key = tenant_key}));
  if (rows.empty()) return std::nullopt;
  return ToTenant(rows[0]);
}

absl::StatusOr<std::vector<v1::Tenant>> List(db::Transaction& tx,
                                             std::string_view environment,
                                             std::string_view after,
                                             int limit) {
  ASSIGN_OR_RETURN(
      const auto rows,
      tx.Query(sql::TenantList{
          .after = after, .environment = environment, .limit = limit}));
  return rows.Map(ToTenant<sql::TenantList::Row>);
}

absl::StatusOr<bool> Lock(db::Transaction& tx, std::string_view tenant_key) {
  return tx.QueryValue(sql::TenantLock{.tenant_key = tenant_key});
}

absl::Status Write(db::Transaction& tx, std::string_view tenant_key,
                   const v1::Tenant& tenant) {
  v1::Tenant metadata;
  *metadata.mutable_metadata() = tenant.metadata();
  return tx.Execute(sql::TenantWrite{.contact_email = tenant.contact_email(),
                                     .metadata = metadata.SerializeAsString(),
                                     .name = tenant.name(),
                                     .rate_limit = tenant.rate_limit(),
                                     .tenant_key = tenant_key});
}

absl::StatusOr<bool> Delete(db::Transaction& tx, std::string_view tenant_key) {
  ASSIGN_OR_RETURN(const auto deleted,
                   tx.Query(sql::TenantDelete{.tenant_key = tenant_key}));
  return !deleted.empty();
}

absl::StatusOr<bool> AnyLimited(db::Transaction& tx) {
  return tx.QueryValue(sql::TenantFindLimited{});
}

}  // namespace postern::tenants
