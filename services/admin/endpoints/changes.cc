#include "services/admin/endpoints/changes.h"

#include <algorithm>
#include <vector>

#include "libs/common/domain/kinds/kinds.h"
#include "libs/common/domain/tenant.h"
#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"
#include "libs/common/store/endpoints/endpoints.h"
#include "libs/common/store/queue/states.h"
#include "services/admin/endpoints/portal.h"
#include "services/admin/endpoints/rules.h"

namespace postern::admin {
namespace {

using access::Action;
using google::protobuf::FieldMask;
using v1::Endpoint;

// Each endpoint multiplies the work of its tenant's events.
constexpr int kMostPortalEndpoints = 50;

absl::Status CheckPortalHasRoom(db::Transaction& tx, const Call& call) {
  RETURN_IF_ERROR(endpoints::LockName(
      tx, TenantKey(call.caller.environment(), call.caller.tenant()), ""));
  v1::ListEndpointsRequest all;
  all.set_page_size(kMostPortalEndpoints - 1);
  ASSIGN_OR_RETURN(const EndpointPage page, ReadEndpointPage(tx, call, all));
  if (page.next_token.empty()) return absl::OkStatus();
  return absl::FailedPreconditionError(
      fmt::format("endpoint: a portal can have {} endpoints; delete one first",
                  kMostPortalEndpoints));
}

// Whoever chooses where or what an endpoint sends can read what it gets. So a
// customer who does so must not get the host's headers or its hidden types.
absl::Status ConfineToCustomer(const FieldMask& mask,
                               const std::string& old_url, Unsealed& record) {
  if (record.endpoint.url() != old_url && !record.secrets->headers().empty() &&
      std::ranges::count(mask.paths(), "headers") == 0)
    return absl::FailedPreconditionError(
        "headers: replace them along with the URL, since their values are "
        "secret");
  if (std::ranges::count(mask.paths(), "description") != mask.paths_size())
    record.endpoint.set_customer_types_only(true);
  return absl::OkStatus();
}

bool ChangesNothing(const Unsealed& before, const Unsealed& after,
                    absl::Time now) {
  return SameSettings(before, after) && !after.state.deleted &&
         before.state.health == after.state.health &&
         std::max(before.state.resting_until, now) ==
             std::max(after.state.resting_until, now);
}

}  // namespace

absl::Status CheckField(const Call& call, Action action,
                        std::string_view name) {
  return Annotate(Printable(name),
                  call.Check(action, access::EndpointField{name}));
}

absl::Status CheckGivenFields(const Call& call, Endpoint given) {
  RETURN_IF_ERROR(CheckKindIsOffered(call, given.kind()));
  // These have checks of their own, or only say what anyone gets anyway.
  given.clear_kind();
  given.clear_tenant();
  given.clear_customer_types_only();
  std::vector<const google::protobuf::FieldDescriptor*> fields;
  Endpoint::GetReflection()->ListFields(given, &fields);
  for (const auto* field : fields)
    RETURN_IF_ERROR(CheckField(call, Action::kChange, field->name()));
  return absl::OkStatus();
}

absl::Status CheckMaskedFields(const Call& call, const FieldMask& mask) {
  for (const std::string& path : mask.paths())
    RETURN_IF_ERROR(CheckField(call, Action::kChange, path));
  return absl::OkStatus();
}

absl::StatusOr<Endpoint> AddEndpoint(db::Transaction& tx, const Call& call,
                                     Endpoint given, Endpoint::Status status) {
  if (access::IsCustomer(call.caller)) given.set_customer_types_only(true);
  ASSIGN_OR_RETURN(Unsealed record, NewEndpoint(call, given));
  if (access::IsCustomer(call.caller))
    RETURN_IF_ERROR(CheckPortalHasRoom(tx, call));
  RETURN_IF_ERROR(ChangeStatus(call, status, record, tx.now()));
  RETURN_IF_ERROR(WriteUnsealed(tx, call, record));
  if (status != Endpoint::ACTIVE) {
    ASSIGN_OR_RETURN(queue::States states,
                     queue::LockStates(tx, call.defaults, {&record.id, 1}));
    states.at(record.id).SetPaused(true, tx.now());
    queue::StoreStates(tx, states);
  }
  ASSIGN_OR_RETURN(Endpoint endpoint, ReadShown(tx, call, record.id));
  endpoint.set_secret(record.secrets->current().secret());
  RETURN_IF_ERROR(call.Audit(tx, EndpointChange(record, "endpoint.create")));
  return endpoint;
}

absl::StatusOr<Endpoint> ModifyEndpoint(const Call& call,
                                        const std::string& text,
                                        std::string_view action,
                                        const EndpointEdit& edit,
                                        const FieldMask& mask) {
  ASSIGN_OR_RETURN(const EndpointId id, Annotate("id", ParseEndpointId(text)));
  return call.db.Transact([&](db::Transaction& tx) -> absl::StatusOr<Endpoint> {
    RETURN_IF_ERROR(queue::LockStates(tx, call.defaults, {&id, 1}).status());
    ASSIGN_OR_RETURN(Unsealed record, ReadUnsealed(tx, call, id));
    RETURN_IF_ERROR(call.Check(Action::kChange, record.resource()));
    const Unsealed before = record;
    RETURN_IF_ERROR(edit(record, tx.now()));
    RETURN_IF_ERROR(KeepHiddenTypes(tx, call, before, record));
    if (ChangesNothing(before, record, tx.now())) return Show(tx, call, record);
    RETURN_IF_ERROR(FollowChange(tx, before.endpoint, record));
    RETURN_IF_ERROR(record.state.deleted ? endpoints::Delete(tx, id)
                                         : WriteUnsealed(tx, call, record));
    queue::StoreStates(tx, {{id, record.state}});
    RETURN_IF_ERROR(call.Audit(tx, EndpointChange(record, action, mask)));
    if (record.state.deleted) return Endpoint();
    return ReadShown(tx, call, id);
  });
}

absl::Status ChangeFields(const Call& call, const Endpoint& given,
                          const FieldMask& mask, Unsealed& record,
                          absl::Time now) {
  const std::string old_url = record.endpoint.url();
  RETURN_IF_ERROR(ApplyFields(call, given, mask, record));
  if (access::IsCustomer(call.caller))
    RETURN_IF_ERROR(ConfineToCustomer(mask, old_url, record));
  record.state.ChangePolicy(
      kinds::PolicyOf(record.endpoint.kind(), call.defaults,
                      record.endpoint.policy()),
      now);
  // The update may have made it internal.
  return call.Check(Action::kChange, record.resource());
}

absl::Status ChangeStatus(const Call& call, Endpoint::Status status,
                          Unsealed& record, absl::Time now) {
  if (status == Endpoint::DISABLED ||
      record.endpoint.status() == Endpoint::DISABLED)
    RETURN_IF_ERROR(call.Check(Action::kDisable, record.resource()));
  record.endpoint.set_status(status);
  record.state.SetPaused(status != Endpoint::ACTIVE, now);
  return absl::OkStatus();
}

}  // namespace postern::admin
