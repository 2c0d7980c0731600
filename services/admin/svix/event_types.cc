#include <array>
#include <string>
#include <vector>

#include "libs/common/domain/events/types.h"
#include "libs/common/domain/svix/convert.h"
#include "libs/common/domain/svix/errors.h"
#include "libs/common/platform/status.h"
#include "libs/common/store/catalog/catalog.h"
#include "services/admin/catalog/catalog.h"
#include "services/admin/masks.h"
#include "services/admin/svix/changes.h"
#include "services/admin/svix/handlers.h"
#include "services/admin/svix/pager.h"

namespace postern::admin {
namespace {

using svix::EventType;

constexpr auto kTypeFields =
    std::to_array<Counterpart>({{"description", "description"},
                                {"archived", "archived"},
                                {"deprecated", "deprecated"},
                                {"group_name", "group"},
                                {"schemas", "schemas"}});

absl::Status NoSuchType(const std::string& name) {
  return absl::NotFoundError(
      fmt::format("there is no event type \"{}\"", Printable(name)));
}

absl::StatusOr<std::vector<v1::EventType>> ListVisible(
    const Call& call, catalog::TypeQuery query) {
  query.environment = call.caller.environment();
  query.customers_only = access::IsCustomer(call.caller);
  query.with_archived &= !query.customers_only;
  return call.db.Transact(
      [&](db::Transaction& tx) { return catalog::ListTypes(tx, query); });
}

// `admit(type, fresh)` says whether the route may go on.
absl::StatusOr<EventType> SaveType(const Call& call, const std::string& name,
                                   const auto& request, const TypeEdit& admit) {
  EventType body = request.body();
  if (!body.name().empty() && body.name() != name)
    return Invalid("name: cannot change");
  body.set_name(name);
  ASSIGN_OR_RETURN(const v1::EventType given, svix::ToType(body));
  google::protobuf::FieldMask mask = MaskFor(request, kTypeFields);
  mask.add_paths("name");
  bool created = false;
  ASSIGN_OR_RETURN(
      const v1::EventType stored,
      EditType(call, name, [&](v1::EventType& type, bool fresh) {
        RETURN_IF_ERROR(admit(type, fresh));
        created = fresh;
        if (fresh) type.set_customer_visible(true);
        const std::string schemas = type.schemas();
        RETURN_IF_ERROR(ApplyMask(
            given, mask, "name,description,archived,deprecated,group,schemas",
            type));
        if (type.schemas() != schemas) type.set_example(given.example());
        return absl::OkStatus();
      }));
  EventType shown = svix::FromType(stored);
  if (created) shown.set_http_status(201);
  return shown;
}

}  // namespace

absl::StatusOr<EventType> SvixCreateEventType(
    const Call& call, const svix::CreateEventTypeRequest& request) {
  return SaveType(call, request.body().name(), request,
                  [](v1::EventType& type, bool fresh) {
                    return fresh || type.archived()
                               ? absl::OkStatus()
                               : svix::WithCode(
                                     "event_type_exists",
                                     absl::AlreadyExistsError(
                                         "name: an event type has it already"));
                  });
}

absl::StatusOr<svix::EventTypePage> SvixListEventTypes(
    const Call& call, const svix::ListEventTypesRequest& request) {
  ASSIGN_OR_RETURN(auto pager, Pager<svix::EventTypePage>::For(
                                   request, Order::kOldestFirst));
  return pager.Fill([&](int limit) -> absl::StatusOr<bool> {
    ASSIGN_OR_RETURN(
        std::vector<v1::EventType> listed,
        ListVisible(call, {.after = pager.after(),
                           .with_archived = request.include_archived(),
                           .descending = pager.order() == Order::kNewestFirst,
                           .limit = limit}));
    for (v1::EventType& type : listed) {
      if (!request.with_content()) type.clear_schemas();
      RETURN_IF_ERROR(
          pager.Offer(type.name(), [&] { return svix::FromType(type); }));
    }
    return std::ssize(listed) == limit;
  });
}

absl::StatusOr<EventType> SvixGetEventType(
    const Call& call, const svix::GetEventTypeRequest& request) {
  if (!events::IsTypeName(request.name())) return NoSuchType(request.name());
  ASSIGN_OR_RETURN(const auto found,
                   ListVisible(call, {.name = request.name(), .limit = 1}));
  if (found.empty()) return NoSuchType(request.name());
  return svix::FromType(found.front());
}

absl::StatusOr<EventType> SvixPutEventType(
    const Call& call, const svix::PutEventTypeRequest& request) {
  return SaveType(
      call, request.name(), request,
      [](v1::EventType& /*type*/, bool /*fresh*/) { return absl::OkStatus(); });
}

absl::StatusOr<EventType> SvixPatchEventType(
    const Call& call, const svix::PatchEventTypeRequest& request) {
  return SaveType(
      call, request.name(), request, [&](v1::EventType& /*type*/, bool fresh) {
        return fresh ? NoSuchType(request.name()) : absl::OkStatus();
      });
}

absl::StatusOr<svix::Nothing> SvixDeleteEventType(
    const Call& call, const svix::DeleteEventTypeRequest& request) {
  if (request.expunge()) {
    v1::DeleteTypeRequest deletion;
    deletion.set_name(request.name());
    RETURN_IF_ERROR(DeleteType(call, deletion).status());
  } else {
    svix::PatchEventTypeRequest patch;
    patch.set_name(request.name());
    patch.mutable_body()->set_archived(true);
    patch.add_given("archived");
    RETURN_IF_ERROR(SvixPatchEventType(call, patch).status());
  }
  return svix::Nothing();
}

}  // namespace postern::admin
