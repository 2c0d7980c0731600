#include "services/admin/keys.h"

#include <absl/time/time.h>

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "libs/common/domain/access/access.h"
#include "libs/common/domain/access/keys.h"
#include "libs/common/domain/audit/format.h"
#include "libs/common/domain/ids.h"
#include "libs/common/platform/db/database.h"
#include "libs/common/platform/proto_json.h"
#include "libs/common/platform/proto_time.h"
#include "libs/common/platform/status.h"
#include "libs/common/store/api_keys/api_keys.h"
#include "libs/common/store/position.h"
#include "services/admin/paging.h"

namespace postern::admin {
namespace {

using access::Action;

constexpr absl::Duration kDefaultLinkLife = absl::Hours(1);
constexpr absl::Duration kLongestLinkLife = absl::Hours(24);

Change ChangeOf(const v1::Key& key, std::string_view action) {
  v1::Key facts;
  *facts.mutable_permissions() = key.permissions();
  facts.set_rate_limit(key.rate_limit());
  facts.set_allocated_expires_at(NewTimestamp(access::ExpiryOf(key)));
  return {action, audit::ScopeOf(key.tenant()), key.id(), ToJson(facts)};
}

absl::StatusOr<v1::Key> Issue(db::Transaction& tx, const Call& call,
                              v1::Key wanted) {
  wanted.set_environment(call.caller.environment());
  RETURN_IF_ERROR(call.Check(Action::kChange, access::ApiKey{wanted}));
  // No key outlives the one that made it, or is faster.
  if (access::ExpiryOf(wanted) > access::ExpiryOf(call.caller))
    *wanted.mutable_expires_at() = call.caller.expires_at();
  if (const int most = call.caller.rate_limit();
      most > 0 && (wanted.rate_limit() == 0 || wanted.rate_limit() > most))
    wanted.set_rate_limit(most);
  ASSIGN_OR_RETURN(v1::Key key, api_keys::Create(tx, wanted));
  RETURN_IF_ERROR(call.Audit(
      tx, ChangeOf(key, key.portal() ? "portal_link.create" : "key.create")));
  return key;
}

}  // namespace

absl::StatusOr<v1::Key> CreateKey(const Call& call,
                                  const v1::CreateKeyRequest& request) {
  v1::Key wanted = request.key();
  if (!wanted.environment().empty() &&
      wanted.environment() != call.caller.environment())
    return absl::PermissionDeniedError(
        "environment: another's first key comes from `postern keys bootstrap`");
  wanted.clear_portal();
  ASSIGN_OR_RETURN(*wanted.mutable_tenant(),
                   call.Tenant(request.key().tenant()));
  return call.db.Transact(
      [&](db::Transaction& tx) { return Issue(tx, call, wanted); });
}

absl::StatusOr<v1::ListKeysResponse> ListKeys(
    const Call& call, const v1::ListKeysRequest& request) {
  ASSIGN_OR_RETURN(const int size, PageSize(request.page_size()));
  ASSIGN_OR_RETURN(const Bookmark after, ParseBookmark(request.page_token()));
  ASSIGN_OR_RETURN(
      std::vector<v1::Key> keys, call.db.Transact([&](db::Transaction& tx) {
        return api_keys::List(tx, call.caller.environment(),
                              call.caller.tenant(), after, size + 1);
      }));
  v1::ListKeysResponse page;
  if (DropSpare(keys, size))
    page.set_next_page_token(
        ToToken(Bookmark{FromProto(keys.back().created_at()),
                         *ParseId(api_keys::kKeyPrefix, keys.back().id())}));
  page.mutable_keys()->Add(keys.begin(), keys.end());
  return page;
}

absl::StatusOr<v1::Key> RevokeKey(const Call& call,
                                  const v1::RevokeKeyRequest& request) {
  ASSIGN_OR_RETURN(const int64_t id,
                   Annotate("id", ParseId(api_keys::kKeyPrefix, request.id())));
  const absl::Status not_found = absl::NotFoundError(
      "id: there is no key " + FormatId(api_keys::kKeyPrefix, id));
  return call.db.Transact([&](db::Transaction& tx) -> absl::StatusOr<v1::Key> {
    ASSIGN_OR_RETURN(std::optional<v1::Key> key, api_keys::Read(tx, id));
    if (!key || !call.May(Action::kRead, access::ApiKey{*key}))
      return not_found;
    RETURN_IF_ERROR(call.Check(Action::kChange, access::ApiKey{*key}));
    ASSIGN_OR_RETURN(key, api_keys::Revoke(tx, id));
    if (!key) return not_found;
    // A key that was revoked before keeps that time.
    if (FromProto(key->revoked_at()) == tx.now())
      RETURN_IF_ERROR(call.Audit(tx, ChangeOf(*key, "key.revoke")));
    return *key;
  });
}

absl::StatusOr<v1::Key> GetOwnKey(const Call& call,
                                  const v1::GetOwnKeyRequest& /*request*/) {
  return call.caller;
}

absl::StatusOr<v1::PortalLink> CreatePortalLink(
    const Call& call, const v1::CreatePortalLinkRequest& request) {
  ASSIGN_OR_RETURN(const std::string tenant, call.Tenant(request.tenant()));
  if (tenant.empty()) return Invalid("tenant: is required");
  const absl::Duration life =
      request.has_lifetime() ? FromProto(request.lifetime()) : kDefaultLinkLife;
  if (life < absl::Seconds(1) || life > kLongestLinkLife)
    return Invalid("lifetime: must be from 1 second to 24 hours");
  return call.db.Transact([&](db::Transaction& tx) {
    return IssuePortalLink(tx, call, tenant, life, request.read_only());
  });
}

absl::StatusOr<v1::PortalLink> IssuePortalLink(db::Transaction& tx,
                                               const Call& call,
                                               const std::string& tenant,
                                               absl::Duration life,
                                               bool read_only) {
  v1::Key wanted;
  wanted.set_name("portal");
  wanted.set_portal(true);
  wanted.set_tenant(tenant);
  wanted.add_permissions(v1::Key::READ);
  if (!read_only) wanted.add_permissions(v1::Key::MANAGE_ENDPOINTS);
  wanted.set_allocated_expires_at(NewTimestamp(tx.now() + life));
  ASSIGN_OR_RETURN(const v1::Key key, Issue(tx, call, wanted));
  v1::PortalLink link;
  link.set_url(fmt::format("{}/portal#token={}", call.origin, key.secret()));
  link.set_token(key.secret());
  link.set_key_id(key.id());
  *link.mutable_expires_at() = key.expires_at();
  return link;
}

}  // namespace postern::admin
