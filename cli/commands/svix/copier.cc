#include "cli/commands/svix/copier.h"

#include <absl/strings/match.h>
#include <google/protobuf/util/field_mask_util.h>
#include <google/protobuf/util/message_differencer.h>

#include <algorithm>
#include <array>
#include <set>
#include <utility>
#include <vector>

#include "cli/terminal.h"
#include "libs/common/domain/svix/convert.h"
#include "libs/common/domain/tenants/registration.h"
#include "libs/common/platform/json/json.h"
#include "postern/v1/endpoint_service.pb.h"
#include "postern/v1/transfer.pb.h"

namespace postern::cli {
namespace {

using google::protobuf::util::FieldMaskUtil;
using google::protobuf::util::MessageDifferencer;
using Result = v1::ImportEndpointsResponse::Result;

// Counts and reports an error that is about one item. Any other ends the run.
absl::Status Tolerate(const std::string& item, const absl::Status& status,
                      SvixCopier::Counts& counts) {
  if (!absl::IsInvalidArgument(status) && !absl::IsAlreadyExists(status) &&
      !absl::IsFailedPrecondition(status))
    return status;
  Say(fmt::format("{}: refused: {}", item, Message(status)));
  ++counts.refused;
  return absl::OkStatus();
}

// Copies the named fields, and returns their mask.
google::protobuf::FieldMask Overwrite(const std::string& names,
                                      const google::protobuf::Message& given,
                                      google::protobuf::Message& stored) {
  google::protobuf::FieldMask mask;
  FieldMaskUtil::FromString(names, &mask);
  FieldMaskUtil::MergeOptions replace;
  replace.set_replace_repeated_fields(true);
  FieldMaskUtil::MergeMessageTo(given, mask, replace, &stored);
  return mask;
}

// Svix keeps the values of sensitive headers to itself, so those come from
// `before`. This returns the names of those that it lacks.
std::vector<std::string> MergeHeaders(const svix::Headers& headers,
                                      const v1::Endpoint& before,
                                      v1::Endpoint& endpoint) {
  *endpoint.mutable_headers() = headers.headers();
  std::vector<std::string> missing;
  for (const std::string& name : headers.sensitive()) {
    const auto kept =
        std::find_if(before.headers().begin(), before.headers().end(),
                     [&](const auto& header) {
                       return absl::EqualsIgnoreCase(header.first, name);
                     });
    if (kept == before.headers().end()) {
      missing.push_back(name);
    } else {
      endpoint.mutable_headers()->insert(*kept);
    }
  }
  return missing;
}

}  // namespace

absl::Status SvixCopier::Run() {
  RETURN_IF_ERROR(ReadPostern());
  RETURN_IF_ERROR(source_.ForEach<svix::EventTypePage>(
      "/event-type?with_content=true&include_archived=true",
      [&](const svix::EventType& type) {
        return Tolerate("type " + type.name(), CopyType(type), types);
      }));
  RETURN_IF_ERROR(source_.ForEach<svix::ApplicationPage>(
      "/app?order=ascending", [&](const svix::Application& application) {
        return Tolerate("application " + application.id(),
                        CopyApplication(application), applications);
      }));
  for (const auto& [tenant, imported] : unseen_) {
    Say(
        fmt::format("tenant {}: Svix no longer has its application; its "
                    "imported endpoints, {} in all, are left as they are",
                    tenant, imported.size()));
  }
  return absl::OkStatus();
}

absl::Status SvixCopier::ReadPostern() {
  RETURN_IF_ERROR(ForEachPage<v1::ListTypesResponse>(
      client_, v1::ListTypesRequest(), [&](const auto& page) {
        for (const v1::EventType& type : page.types())
          types_[type.name()] = type;
        return absl::OkStatus();
      }));
  RETURN_IF_ERROR(ForEachPage<v1::ListTenantsResponse>(
      client_, v1::ListTenantsRequest(), [&](const auto& page) {
        for (const v1::Tenant& tenant : page.tenants()) {
          tenants_[tenant.application_id()] = tenant;
          holders_[tenant.id()] = tenant.application_id();
        }
        return absl::OkStatus();
      }));
  return ForEachPage<v1::ExportEndpointsResponse>(
      client_, v1::ExportEndpointsRequest(), [&](const auto& page) {
        for (const v1::Endpoint& endpoint : page.endpoints()) {
          if (!endpoint.imported_id().empty())
            unseen_[endpoint.tenant()][endpoint.imported_id()] = endpoint;
        }
        return absl::OkStatus();
      });
}

absl::Status SvixCopier::CopyType(const svix::EventType& given) {
  ASSIGN_OR_RETURN(const v1::EventType wanted, svix::ToType(given));
  const v1::EventType& before = types_[given.name()];
  const bool fresh = before.name().empty();
  v1::SetTypeRequest request;
  v1::EventType& type = *request.mutable_type() = before;
  Overwrite("name,description,archived,deprecated,group,schemas", wanted, type);
  if (type.schemas() != before.schemas()) type.set_example(wanted.example());
  const bool flagged =
      !given.feature_flag().empty() || !given.feature_flags().empty();
  if (fresh) type.set_customer_visible(!flagged);
  if (flagged)
    Say(fmt::format(
        "type {}: Postern has no feature flags, so it is {} all customers",
        given.name(), type.customer_visible() ? "shown to" : "hidden from"));
  const bool differs = !MessageDifferencer::Equals(before, type);
  v1::EventType stored;
  if (differs && !dry_run_) RETURN_IF_ERROR(client_.Call(request, stored));
  types.Add(fresh, differs);
  return absl::OkStatus();
}

absl::Status SvixCopier::CopyApplication(const svix::Application& given) {
  ShowProgress();
  ASSIGN_OR_RETURN(const std::string tenant, Register(given));
  absl::Status copied = CopyEndpoints(given.id(), tenant);
  if (!absl::IsNotFound(copied)) return copied;
  Say(fmt::format("application {}: was deleted in Svix just now", given.id()));
  return absl::OkStatus();
}

absl::StatusOr<std::string> SvixCopier::Register(
    const svix::Application& given) {
  ASSIGN_OR_RETURN(v1::Tenant wanted, svix::ToTenant(given));
  wanted.set_application_id(given.id());
  const v1::Tenant& before = tenants_[given.id()];
  const bool fresh = before.id().empty();
  v1::SetTenantRequest request;
  v1::Tenant& tenant = *request.mutable_tenant() = before;
  if (fresh) tenant.set_id(given.uid().empty() ? given.id() : given.uid());
  if (fresh && holders_.contains(tenant.id())) {
    return absl::AlreadyExistsError(fmt::format(
        "the tenant {} is registered as {}; if that is the same customer, end "
        "its registration with `postern tenants delete`",
        tenant.id(), holders_.at(tenant.id())));
  }
  *request.mutable_update_mask() =
      Overwrite("name,uid,metadata,rate_limit,application_id", wanted, tenant);
  RETURN_IF_ERROR(tenants::CheckRegistration(tenant));
  const bool differs = !MessageDifferencer::Equals(before, tenant);
  v1::Tenant stored;
  if (differs && !dry_run_) RETURN_IF_ERROR(client_.Call(request, stored));
  applications.Add(fresh, differs);
  return tenant.id();
}

absl::Status SvixCopier::CopyEndpoints(const std::string& application,
                                       const std::string& tenant) {
  Imported imported = std::move(unseen_[tenant]);
  unseen_.erase(tenant);
  std::vector<v1::Endpoint> fetched;
  std::set<std::string> present;
  const std::string list =
      fmt::format("/app/{}/endpoint", guard::Escape(application));
  const auto fetch = [&](const svix::Endpoint& given) {
    const std::string path = list + "/" + guard::Escape(given.id());
    absl::StatusOr<v1::Endpoint> endpoint =
        Fetch(path, given, imported[given.id()]);
    if (absl::IsNotFound(endpoint.status())) {
      if (absl::IsNotFound(source_.Get(path).status())) {
        Say(fmt::format("endpoint {}: was deleted in Svix just now",
                        given.id()));
        return absl::OkStatus();
      }
      endpoint = Invalid("{}", Message(endpoint.status()));
    }
    present.insert(given.id());
    if (endpoint.ok()) fetched.emplace_back(*endpoint).set_tenant(tenant);
    return Tolerate("endpoint " + given.id(), endpoint.status(), endpoints);
  };
  RETURN_IF_ERROR(
      source_.ForEach<svix::EndpointPage>(list + "?order=ascending", fetch));

  RETURN_IF_ERROR(FreeUids(imported, fetched));
  for (auto& [id, endpoint] : imported) {
    if (present.contains(id) || endpoint.id().empty() ||
        endpoint.status() == v1::Endpoint::DISABLED)
      continue;
    Say(fmt::format("endpoint {}: is gone from Svix, so it is disabled", id));
    endpoint.clear_id();
    endpoint.set_status(v1::Endpoint::DISABLED);
    RETURN_IF_ERROR(Save(endpoint));
  }
  for (const v1::Endpoint& endpoint : fetched) RETURN_IF_ERROR(Save(endpoint));
  return absl::OkStatus();
}

absl::Status SvixCopier::FreeUids(Imported& imported,
                                  const std::vector<v1::Endpoint>& fetched) {
  if (dry_run_) return absl::OkStatus();
  std::map<std::string, std::string> claimants;
  for (const v1::Endpoint& endpoint : fetched)
    claimants[endpoint.external_id()] = endpoint.imported_id();
  for (auto& [id, endpoint] : imported) {
    const auto claimant = claimants.find(endpoint.external_id());
    if (endpoint.external_id().empty() || claimant == claimants.end() ||
        claimant->second == id)
      continue;
    v1::UpdateEndpointRequest request;
    request.mutable_endpoint()->set_id(endpoint.id());
    request.mutable_update_mask()->add_paths("external_id");
    v1::Endpoint stored;
    RETURN_IF_ERROR(client_.Call(request, stored));
    endpoint.clear_external_id();
  }
  return absl::OkStatus();
}

absl::StatusOr<v1::Endpoint> SvixCopier::Fetch(const std::string& path,
                                               const svix::Endpoint& given,
                                               const v1::Endpoint& before) {
  svix::Secret secret;
  svix::Headers headers;
  RETURN_IF_ERROR(source_.Get(path + "/secret", secret));
  RETURN_IF_ERROR(source_.Get(path + "/headers", headers));
  ASSIGN_OR_RETURN(const bool transformed, IsTransformed(path));
  if (secret.key().empty()) return Invalid("secret: Svix gave none");
  svix::Endpoint whole = given;
  whole.clear_version();
  whole.set_secret(secret.key());
  ASSIGN_OR_RETURN(const v1::Endpoint wanted, svix::ToEndpoint(whole));

  // It keeps the settings that Svix does not have.
  v1::Endpoint endpoint = before;
  if (before.id().empty()) svix::SendAsSvix(endpoint);
  endpoint.clear_id();
  endpoint.set_imported_id(given.id());
  Overwrite(
      "external_id,url,description,types,channels,labels,secret,policy.rate_"
      "limit",
      wanted, endpoint);
  const std::vector<std::string> missing =
      MergeHeaders(headers, before, endpoint);

  if (endpoint.status() != v1::Endpoint::PAUSED)
    endpoint.set_status(v1::Endpoint::ACTIVE);
  const auto pause = [&](const std::string& why) {
    Say(fmt::format("endpoint {} of {}: is paused: {}", given.id(), given.url(),
                    why));
    endpoint.set_status(v1::Endpoint::PAUSED);
  };
  if (!missing.empty())
    pause(
        fmt::format("Svix does not show its header {}; set that, and resume it",
                    fmt::join(missing, " and ")));
  // Svix's code can use more than Postern's can, so someone has to try it
  // first.
  if (transformed && before.transformation().empty()) {
    if (before.status() == v1::Endpoint::ACTIVE) {
      Say(fmt::format("endpoint {}: its transformation is not copied",
                      given.id()));
    } else {
      pause(
          "its transformation is not copied; set it with --transformation, and "
          "resume it");
    }
  }
  if (given.disabled()) endpoint.set_status(v1::Endpoint::DISABLED);
  return endpoint;
}

// Only Svix's hosted service has this route, and not on every plan.
absl::StatusOr<bool> SvixCopier::IsTransformed(const std::string& path) {
  const absl::StatusOr<std::string> answer =
      source_.Get(path + "/transformation");
  if (absl::IsNotFound(answer.status()) ||
      absl::IsPermissionDenied(answer.status()))
    return false;
  RETURN_IF_ERROR(answer.status());
  return json::Check(*answer).ok() &&
         json::Find(*answer, std::array<std::string, 1>{"/enabled"}).front() ==
             "true";
}

absl::Status SvixCopier::Save(const v1::Endpoint& endpoint) {
  v1::ImportEndpointsRequest request;
  request.set_dry_run(dry_run_);
  *request.add_endpoints() = endpoint;
  v1::ImportEndpointsResponse response;
  RETURN_IF_ERROR(client_.Call(request, response));
  const Result& result = response.results(0);
  if (result.outcome() == Result::REFUSED)
    return Tolerate("endpoint " + endpoint.imported_id(),
                    Invalid("{}", result.error()), endpoints);
  endpoints.Add(result.outcome() == Result::CREATED,
                result.outcome() == Result::UPDATED);
  ShowProgress();
  return absl::OkStatus();
}

void SvixCopier::ShowProgress() {
  if (ticker_.Due())
    Say(fmt::format("So far: {} applications, {} endpoints",
                    applications.total(), endpoints.total()));
}

}  // namespace postern::cli
