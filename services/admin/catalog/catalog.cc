#include "services/admin/catalog/catalog.h"

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "libs/common/domain/access/access.h"
#include "libs/common/domain/access/redact.h"
#include "libs/common/domain/events/types.h"
#include "libs/common/domain/scripts/schema.h"
#include "libs/common/platform/db/database.h"
#include "libs/common/platform/proto_json.h"
#include "libs/common/platform/proto_time.h"
#include "libs/common/platform/status.h"
#include "libs/common/store/catalog/catalog.h"
#include "libs/common/store/monitoring/releases.h"
#include "services/admin/catalog/type_use.h"
#include "services/admin/etag.h"
#include "services/admin/masks.h"
#include "services/admin/paging.h"

namespace postern::admin {
namespace {

absl::StatusOr<TypesByName> ReadTypes(db::Transaction& tx, const Call& call,
                                      std::string_view after,
                                      std::string_view name, int limit) {
  ASSIGN_OR_RETURN(
      std::vector<v1::EventType> listed,
      catalog::ListTypes(tx, {.environment = call.caller.environment(),
                              .after = after,
                              .name = name,
                              .customers_only = access::IsCustomer(call.caller),
                              .with_archived = !access::IsCustomer(call.caller),
                              .limit = limit}));
  TypesByName types;
  for (v1::EventType& type : listed) {
    access::Redact(call.caller, type);
    type.set_etag(EtagOf(FromProto(type.updated_at())));
    types[type.name()] = type;
  }
  return types;
}

// The audit log gets only what changes who receives an event, and what is kept
// of it.
std::string FactsOf(const v1::EventType& type) {
  return fmt::format(
      R"({{"name":"{}","customer_visible":{},"redacted_fields":{}}})",
      type.name(), type.customer_visible(), type.redact_size());
}

absl::Status CheckSchemaOf(const Call& call, const v1::EventType& type) {
  if (type.schema().empty()) return absl::OkStatus();
  RETURN_IF_ERROR(scripts::CheckSchema(call.Sandbox(), type.schema()));
  if (type.example().empty()) return absl::OkStatus();
  ASSIGN_OR_RETURN(const std::string violation,
                   scripts::FindViolation(call.Sandbox(), type.schema(),
                                          type.example(), {}));
  if (violation.empty()) return absl::OkStatus();
  return Invalid("example: does not fit the schema: {}", violation);
}

absl::Status CheckNewRules(db::Transaction& tx, const Call& call,
                           const v1::EventType& before,
                           const v1::EventType& type) {
  if (type.schema() != before.schema() || type.example() != before.example())
    RETURN_IF_ERROR(CheckSchemaOf(call, type));
  if (type.schema_mode() > std::max(before.schema_mode(), v1::EventType::OFF))
    RETURN_IF_ERROR(monitoring::CheckAllUpgraded(tx, "checking a schema"));
  if (type.search_size() > before.search_size())
    RETURN_IF_ERROR(monitoring::CheckAllUpgraded(tx, "a search pointer"));
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<v1::EventType> EditType(const Call& call,
                                       const std::string& name,
                                       const TypeEdit& edit) {
  const std::string& environment = call.caller.environment();
  RETURN_IF_ERROR(Annotate("name", events::CheckHostType(name)));
  return call.db.Transact(
      [&](db::Transaction& tx) -> absl::StatusOr<v1::EventType> {
        RETURN_IF_ERROR(catalog::Lock(tx, environment));
        ASSIGN_OR_RETURN(TypesByName stored, ReadTypes(tx, call, "", name, 1));
        v1::EventType& type = stored[name];
        const v1::EventType before = type;
        const bool fresh = before.name().empty();
        RETURN_IF_ERROR(edit(type, fresh));
        type.set_name(name);
        RETURN_IF_ERROR(events::CheckCatalogued(type));
        if (type.SerializeAsString() == before.SerializeAsString()) return type;
        RETURN_IF_ERROR(CheckNewRules(tx, call, before, type));
        RETURN_IF_ERROR(catalog::WriteType(tx, environment, type));
        RETURN_IF_ERROR(call.Audit(
            tx,
            {.action = "type.set", .target = name, .context = FactsOf(type)}));
        type.set_allocated_updated_at(NewTimestamp(tx.now()));
        type.set_etag(EtagOf(tx.now()));
        if (fresh) *type.mutable_created_at() = type.updated_at();
        return type;
      });
}

absl::StatusOr<v1::EventType> SetType(const Call& call,
                                      const v1::SetTypeRequest& request) {
  return EditType(
      call, request.type().name(), [&](v1::EventType& type, bool fresh) {
        if (request.create_only() && !fresh)
          return absl::AlreadyExistsError("name: the catalogue has " +
                                          type.name() + " already");
        RETURN_IF_ERROR(CheckEtag(request.etag(), type.etag()));
        return ApplyMask(request.type(), request.update_mask(),
                         "name,description,example,customer_visible,redact,no_"
                         "consumer_reason,archived,deprecated,group,schemas,"
                         "schema,schema_mode,search",
                         type);
      });
}

absl::StatusOr<v1::DeleteTypeResponse> DeleteType(
    const Call& call, const v1::DeleteTypeRequest& request) {
  const std::string& name = request.name();
  RETURN_IF_ERROR(Annotate("name", events::CheckHostType(name)));
  RETURN_IF_ERROR(call.db.Transact([&](db::Transaction& tx) {
    ASSIGN_OR_RETURN(const bool deleted,
                     catalog::DeleteType(tx, call.caller.environment(), name));
    if (!deleted)
      return absl::NotFoundError("name: the catalogue has no type " + name);
    return call.Audit(tx, {.action = "type.delete", .target = name});
  }));
  return v1::DeleteTypeResponse();
}

absl::StatusOr<v1::ListTypesResponse> ListTypes(
    const Call& call, const v1::ListTypesRequest& request) {
  const std::string& environment = call.caller.environment();
  if (request.with_use())
    RETURN_IF_ERROR(Annotate(
        "with_use",
        call.Check(access::Action::kRead, access::Environment{environment})));
  if (!request.name().empty())
    RETURN_IF_ERROR(Annotate("name", events::CheckHostType(request.name())));
  // A token is the last name of the page before.
  if (!request.page_token().empty() &&
      !events::IsTypeName(request.page_token()))
    return BadPageToken();
  ASSIGN_OR_RETURN(const int size, PageSize(request.page_size()));

  v1::ListTypesResponse page;
  TypesByName types;
  RETURN_IF_ERROR(call.db.Transact([&](db::Transaction& tx) {
    ASSIGN_OR_RETURN(const bool strict,
                     catalog::RefusesUnknownTypes(tx, environment));
    page.set_refuse_unknown_types(strict && !access::IsCustomer(call.caller));
    ASSIGN_OR_RETURN(types, ReadTypes(tx, call, request.page_token(),
                                      request.name(), size + 1));
    return request.with_use()
               ? AddUse(tx, environment, request, size + 1, types)
               : absl::OkStatus();
  }));
  size_t bytes = 0;
  for (const auto& [name, type] : types) {
    if (page.types_size() == size || bytes > kPageBytes) {
      page.set_next_page_token(page.types().rbegin()->name());
      break;
    }
    bytes += (*page.add_types() = type).ByteSizeLong();
  }
  return page;
}

absl::StatusOr<v1::ConfigureCatalogResponse> ConfigureCatalog(
    const Call& call, const v1::ConfigureCatalogRequest& request) {
  RETURN_IF_ERROR(call.db.Transact([&](db::Transaction& tx) {
    const std::string& environment = call.caller.environment();
    RETURN_IF_ERROR(catalog::Lock(tx, environment));
    ASSIGN_OR_RETURN(const bool refuses,
                     catalog::RefusesUnknownTypes(tx, environment));
    if (refuses == request.refuse_unknown_types()) return absl::OkStatus();
    RETURN_IF_ERROR(catalog::SetRefusesUnknownTypes(
        tx, environment, request.refuse_unknown_types()));
    return call.Audit(tx, {.action = "catalog.configure",
                           .context = ToJson(request, Defaults::kShow)});
  }));
  v1::ConfigureCatalogResponse response;
  response.set_refuse_unknown_types(request.refuse_unknown_types());
  return response;
}

}  // namespace postern::admin
