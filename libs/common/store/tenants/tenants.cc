#include "libs/common/store/tenants/tenants.h"

#include <set>
#include <string>

#include "libs/common/domain/tenant.h"
#include "libs/common/platform/proto_time.h"
#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"
#include "libs/common/store/tenants/sql.h"

namespace postern::tenants {
namespace {

template <typename Row>
v1::Tenant ToTenant(const Row& row) {
  v1::Tenant tenant;
  tenant.ParseFromString(row.metadata);
  tenant.set_id(std::string(TenantOf(row.tenant_key)));
  tenant.set_application_id(std::string(TenantOf(row.application_key)));
  tenant.set_uid(std::string(TenantOf(row.uid_key)));
  tenant.set_name(std::string(row.name));
  tenant.set_contact_email(std::string(row.contact_email));
  tenant.set_rate_limit(row.rate_limit);
  tenant.set_allocated_created_at(NewTimestamp(row.created_at));
  tenant.set_allocated_updated_at(NewTimestamp(row.updated_at));
  return tenant;
}

// A name means one tenant, whether it is that tenant's id or an alias.
absl::Status Claim(db::Transaction& tx, const std::string& name_key,
                   std::string_view tenant_key) {
  RETURN_IF_ERROR(tx.Execute(sql::AliasLock{.alias_key = name_key}));
  ASSIGN_OR_RETURN(const auto aliased, Resolve(tx, {&name_key, 1}));
  ASSIGN_OR_RETURN(const std::optional<v1::Tenant> named, Read(tx, name_key));
  std::string_view holder = tenant_key;
  if (named) holder = name_key;
  if (!aliased.empty() && holder == tenant_key)
    holder = aliased.begin()->second;
  if (holder == tenant_key) return absl::OkStatus();
  return absl::AlreadyExistsError(
      fmt::format("\"{}\" is a name of the tenant \"{}\"",
                  Printable(TenantOf(name_key)), Printable(TenantOf(holder))));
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

absl::StatusOr<std::vector<v1::Tenant>> ListByApplication(
    db::Transaction& tx, std::string_view environment, Order order,
    std::string_view after, int limit) {
  const bool descending = order == Order::kNewestFirst;
  std::string above = TenantKey(environment, "");
  // This is the character after the slash.
  std::string below = fmt::format("{}0", environment);
  if (!after.empty())
    (descending ? below : above) = TenantKey(environment, after);
  ASSIGN_OR_RETURN(const auto rows, tx.Query(sql::TenantListByApplication{
                                        .above = above,
                                        .below = below,
                                        .descending = descending,
                                        .limit = limit}));
  return rows.Map(ToTenant<sql::TenantListByApplication::Row>);
}

absl::StatusOr<std::map<std::string, std::string>> Resolve(
    db::Transaction& tx, std::span<const std::string> alias_keys) {
  ASSIGN_OR_RETURN(const auto rows,
                   tx.Query(sql::AliasFind{.alias_keys = alias_keys}));
  std::map<std::string, std::string> tenant_keys;
  for (const auto& row : rows)
    tenant_keys.emplace(row.alias_key, row.tenant_key);
  return tenant_keys;
}

absl::StatusOr<bool> Lock(db::Transaction& tx, std::string_view tenant_key) {
  return tx.QueryValue(sql::TenantLock{.tenant_key = tenant_key});
}

absl::StatusOr<bool> Keep(db::Transaction& tx, std::string_view tenant_key) {
  ASSIGN_OR_RETURN(const auto rows,
                   tx.Query(sql::TenantKeep{.tenant_key = tenant_key}));
  return !rows.empty();
}

absl::Status Write(db::Transaction& tx, std::string_view tenant_key,
                   const v1::Tenant& tenant) {
  const auto key_of = [&](const std::string& name) {
    return name.empty() ? "" : TenantKey(EnvironmentOf(tenant_key), name);
  };
  for (const std::string& name :
       std::set{tenant.id(), tenant.application_id(), tenant.uid()}) {
    if (!name.empty()) RETURN_IF_ERROR(Claim(tx, key_of(name), tenant_key));
  }
  v1::Tenant metadata;
  *metadata.mutable_metadata() = tenant.metadata();
  return tx.Execute(
      sql::TenantWrite{.application_key = key_of(tenant.application_id()),
                       .contact_email = tenant.contact_email(),
                       .metadata = metadata.SerializeAsString(),
                       .name = tenant.name(),
                       .rate_limit = tenant.rate_limit(),
                       .tenant_key = tenant_key,
                       .uid_key = key_of(tenant.uid())});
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
