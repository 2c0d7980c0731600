#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include <algorithm>
#include <array>
#include <functional>
#include <string>
#include <string_view>

#include "libs/common/domain/audit/format.h"
#include "libs/common/domain/svix/convert.h"
#include "libs/common/platform/json/json.h"
#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"
#include "services/admin/endpoints/changes.h"
#include "services/admin/endpoints/endpoint_api.h"
#include "services/admin/endpoints/lookup.h"
#include "services/admin/endpoints/transfer.h"
#include "services/admin/svix/handlers.h"
#include "services/admin/svix/lookup.h"

namespace postern::admin {
namespace {

using HeaderMap = google::protobuf::Map<std::string, std::string>;

constexpr int kLongestGraceSeconds = 7 * 24 * 3'600;
constexpr size_t kMostChangeBytes = 16 << 10;

bool IsSensitive(const std::string& header) {
  constexpr auto kSensitive = std::to_array<std::string_view>(
      {"authorization", "proxy-authenticate", "proxy-authorization",
       "www-authenticate", "x-auth-token"});
  return std::ranges::count(kSensitive, absl::AsciiStrToLower(header)) > 0;
}

void EraseHeader(const std::string& name, HeaderMap& headers) {
  for (auto header = headers.begin(); header != headers.end();)
    header = absl::EqualsIgnoreCase(header->first, name) ? headers.erase(header)
                                                         : std::next(header);
}

absl::StatusOr<svix::Nothing> ChangeHeaders(
    const Call& call, const auto& request,
    const std::function<absl::Status(HeaderMap&)>& change) {
  ASSIGN_OR_RETURN(const std::string id, EndpointIdIn(call, request));
  google::protobuf::FieldMask mask;
  mask.add_paths("headers");
  const auto edit = [&](Unsealed& record, absl::Time now) {
    RETURN_IF_ERROR(record.secrets.status());
    v1::Endpoint given;
    *given.mutable_headers() = record.secrets->headers();
    RETURN_IF_ERROR(change(*given.mutable_headers()));
    return ChangeFields(call, given, mask, record, now);
  };
  RETURN_IF_ERROR(
      ModifyEndpoint(call, id, "endpoint.update", edit, mask).status());
  return svix::Nothing();
}

}  // namespace

absl::StatusOr<svix::Secret> SvixGetSecret(
    const Call& call, const svix::GetSecretRequest& request) {
  v1::GetEndpointSecretRequest read;
  ASSIGN_OR_RETURN(*read.mutable_id(), EndpointIdIn(call, request));
  ASSIGN_OR_RETURN(const v1::EndpointSecret found,
                   GetEndpointSecret(call, read));
  svix::Secret secret;
  secret.set_key(found.secret());
  return secret;
}

absl::StatusOr<svix::Secret> SvixRotateSecret(
    const Call& call, const svix::RotateSecretRequest& request) {
  v1::RotateEndpointSecretRequest rotation;
  if (const int grace = request.body().grace_period_seconds();
      grace < 0 || grace > kLongestGraceSeconds)
    return Invalid("gracePeriodSeconds: must be from 0 to {}",
                   kLongestGraceSeconds);
  if (request.body().has_grace_period_seconds())
    rotation.mutable_overlap()->set_seconds(
        request.body().grace_period_seconds());
  ASSIGN_OR_RETURN(*rotation.mutable_secret(),
                   svix::ToSecret("key", request.body().key()));
  ASSIGN_OR_RETURN(*rotation.mutable_id(), EndpointIdIn(call, request));
  ASSIGN_OR_RETURN(const v1::Endpoint endpoint,
                   RotateEndpointSecret(call, rotation));
  svix::Secret secret;
  secret.set_key(endpoint.secret());
  secret.set_tenant(endpoint.tenant());
  return secret;
}

absl::StatusOr<svix::Headers> SvixGetHeaders(
    const Call& call, const svix::GetHeadersRequest& request) {
  return InApplication(
      call, request, [&](const AppView& app) -> absl::StatusOr<svix::Headers> {
        ASSIGN_OR_RETURN(const endpoints::Record found,
                         app.FindEndpoint(request.endpoint_id()));
        ASSIGN_OR_RETURN(const Unsealed record,
                         ReadUnsealed(app.tx, call, found.id));
        RETURN_IF_ERROR(record.secrets.status());
        svix::Headers shown;
        for (const auto& [name, value] : record.secrets->headers()) {
          if (IsSensitive(name)) {
            shown.add_sensitive(name);
          } else {
            (*shown.mutable_headers())[name] = value;
          }
        }
        std::sort(shown.mutable_sensitive()->begin(),
                  shown.mutable_sensitive()->end());
        RETURN_IF_ERROR(call.Audit(
            app.tx, {"endpoint.read_headers", audit::ScopeOf(app.filter.tenant),
                     record.endpoint.id()}));
        return shown;
      });
}

absl::StatusOr<svix::Nothing> SvixPutHeaders(
    const Call& call, const svix::PutHeadersRequest& request) {
  if (std::ranges::count(request.given(), "headers") == 0)
    return Invalid("headers: is required");
  return ChangeHeaders(call, request, [&](HeaderMap& headers) {
    headers = request.body().headers();
    return absl::OkStatus();
  });
}

absl::StatusOr<svix::Nothing> SvixPatchHeaders(
    const Call& call, const svix::PatchHeadersRequest& request) {
  const std::string changes =
      request.body().headers().empty() ? "{}" : request.body().headers();
  // The endpoint is locked while this is applied.
  if (request.body().ByteSizeLong() > kMostChangeBytes)
    return Invalid("headers: the changes are over {} KiB",
                   kMostChangeBytes >> 10);
  RETURN_IF_ERROR(Annotate("headers", json::CheckObject(changes)));
  return ChangeHeaders(call, request, [&](HeaderMap& headers) {
    for (const std::string& name : request.body().delete_headers())
      EraseHeader(name, headers);
    return json::ForEach(Trim(changes), [&](const std::string& name,
                                            std::string_view value) {
      EraseHeader(name, headers);
      if (value == "null") return absl::OkStatus();
      if (!value.starts_with('"') || !IsUtf8(name + json::Unquote(value)))
        return Invalid("headers.{}: must be a string or null", Printable(name));
      headers[name] = json::Unquote(value);
      return absl::OkStatus();
    });
  });
}

}  // namespace postern::admin
