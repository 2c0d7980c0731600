#include "services/admin/endpoints/portal.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <string>
#include <vector>

#include "libs/common/domain/access/access.h"
#include "libs/common/domain/events/types.h"
#include "libs/common/domain/guard/url.h"
#include "libs/common/domain/kinds/kinds.h"
#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"
#include "libs/common/store/catalog/catalog.h"

namespace postern::admin {
namespace {

constexpr size_t kPortalNameBytes = 255;

absl::StatusOr<std::vector<std::string>> HiddenPatterns(
    db::Transaction& tx, const Unsealed& record) {
  ASSIGN_OR_RETURN(
      const events::TypeSet visible,
      catalog::CustomerTypes(tx).If(true, record.endpoint.environment()));
  std::vector<std::string> hidden;
  for (const std::string& pattern : record.endpoint.types()) {
    const auto matches = [&](const std::string& type) {
      return events::TypeMatches(pattern, type);
    };
    const bool portals_own =
        record.secrets.ok() &&
        std::ranges::count(record.secrets->portal_types(), pattern) > 0;
    if (pattern != "*" && !portals_own &&
        std::ranges::none_of(*visible, matches))
      hidden.push_back(pattern);
  }
  return hidden;
}

}  // namespace

absl::StatusOr<v1::Portal> DescribePortal(const settings::Settings& settings) {
  v1::Portal portal;
  RETURN_IF_ERROR(
      CheckText("portal_name", settings.portal_name, kPortalNameBytes));
  portal.set_name(settings.portal_name);
  portal.set_color(settings.portal_color);
  portal.set_transformations(settings.portal_transformations);
  if (!settings.portal_logo_url.empty()) {
    ASSIGN_OR_RETURN(const guard::Url logo,
                     Annotate("portal_logo_url",
                              guard::Url::Parse(settings.portal_logo_url)));
    if (!logo.https || logo.has_credentials)
      return Invalid("portal_logo_url: must be https, without credentials");
    portal.set_logo_url(logo.text);
  }
  for (const absl::string_view name :
       absl::StrSplit(settings.portal_kinds, ',', absl::SkipWhitespace())) {
    v1::Endpoint::Kind kind{};
    v1::Endpoint::Kind_Parse(
        absl::AsciiStrToUpper(absl::StripAsciiWhitespace(name)), &kind);
    if (kinds::Of(kind).audience != kinds::Audience::kCustomers)
      return Invalid("portal_kinds: \"{}\" is not a kind that portals can make",
                     Printable(FromAbsl(name)));
    portal.add_kinds(kind);
  }
  return portal;
}

absl::StatusOr<v1::Portal> GetPortal(const Call& call,
                                     const v1::GetPortalRequest& /*request*/) {
  return call.portal;
}

absl::Status CheckKindIsOffered(const Call& call, v1::Endpoint::Kind kind) {
  if (kind == v1::Endpoint::KIND_UNSPECIFIED) kind = kinds::Default().number;
  if (!access::IsCustomer(call.caller) ||
      std::ranges::count(call.portal.kinds(), kind) > 0)
    return absl::OkStatus();
  return absl::PermissionDeniedError("kind: a portal cannot set it to that");
}

absl::Status CheckTransformationsAreOffered(const Call& call) {
  if (!access::IsCustomer(call.caller) || call.portal.transformations())
    return absl::OkStatus();
  return absl::PermissionDeniedError("transformation: a portal cannot set it");
}

absl::Status HideFromPortal(db::Transaction& tx, const Call& call,
                            const Unsealed& record, v1::Endpoint& shown) {
  if (!access::IsCustomer(call.caller)) return absl::OkStatus();
  if (!call.portal.transformations()) shown.clear_transformation();
  ASSIGN_OR_RETURN(const auto hidden, HiddenPatterns(tx, record));
  bool gets_more = !hidden.empty();
  shown.clear_types();
  for (const std::string& pattern : record.endpoint.types()) {
    if (std::ranges::count(hidden, pattern) == 0) shown.add_types(pattern);
    gets_more = gets_more || pattern.ends_with('*');
  }
  shown.set_gets_hidden_types(gets_more && !shown.customer_types_only());
  return absl::OkStatus();
}

absl::Status KeepHiddenTypes(db::Transaction& tx, const Call& call,
                             const Unsealed& before, Unsealed& record) {
  v1::Endpoint& endpoint = record.endpoint;
  if (!access::IsCustomer(call.caller) ||
      std::ranges::equal(before.endpoint.types(), endpoint.types()))
    return absl::OkStatus();
  ASSIGN_OR_RETURN(const auto hidden, HiddenPatterns(tx, before));
  for (const std::string& pattern : hidden) {
    if (std::ranges::count(endpoint.types(), pattern) == 0)
      endpoint.add_types(pattern);
  }
  return events::TidyTypePatterns(endpoint);
}

}  // namespace postern::admin
