#include "libs/common/store/api_keys/api_keys.h"

#include <set>
#include <string>

#include "libs/common/domain/access/keys.h"
#include "libs/common/domain/ids.h"
#include "libs/common/platform/crypto/hash.h"
#include "libs/common/platform/proto_time.h"
#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"
#include "libs/common/store/api_keys/sql.h"

namespace postern::api_keys {
namespace {

using v1::Key;

Key ToKey(const auto& row) {
  Key key;
  key.set_id(FormatId(kKeyPrefix, row.id));
  key.set_name(std::string(row.name));
  key.set_environment(std::string(row.environment));
  key.set_tenant(std::string(row.tenant));
  for (const std::string& name : row.permissions) {
    // A permission from a later release grants nothing here.
    if (Key::Permission permission{}; Key::Permission_Parse(name, &permission))
      key.add_permissions(permission);
  }
  key.set_allocated_created_at(NewTimestamp(row.created_at));
  key.set_allocated_revoked_at(
      NewTimestamp(row.revoked_at.value_or(absl::InfiniteFuture())));
  key.set_allocated_expires_at(
      NewTimestamp(row.expires_at.value_or(absl::InfiniteFuture())));
  key.set_portal(row.portal);
  key.set_rate_limit(row.rate_limit);
  return key;
}

absl::StatusOr<std::optional<Key>> FirstOf(const auto& rows) {
  RETURN_IF_ERROR(rows.status());
  if (rows->empty()) return std::nullopt;
  return ToKey(rows->front());
}

}  // namespace

absl::StatusOr<Key> Create(db::Transaction& tx, const Key& wanted) {
  RETURN_IF_ERROR(access::CheckNewKey(wanted, tx.now()));
  std::set<std::string> permissions;
  for (const int permission : wanted.permissions())
    permissions.insert(Key::Permission_Name(permission));

  const std::string secret = "postern_" + ToHex(crypto::RandomBytes(24));
  ASSIGN_OR_RETURN(const auto rows, tx.Query(sql::KeyInsert{
                                        .environment = wanted.environment(),
                                        .expires_at = access::ExpiryOf(wanted),
                                        .hash = crypto::Sha256(secret),
                                        .id = RandomId(),
                                        .name = wanted.name(),
                                        .permissions = permissions,
                                        .portal = wanted.portal(),
                                        .rate_limit = wanted.rate_limit(),
                                        .tenant = wanted.tenant()}));
  Key key = ToKey(rows[0]);
  key.set_secret(secret);
  return key;
}

absl::StatusOr<std::map<std::string, Key>> FindByHashes(
    db::Database& db, std::span<const std::string> hashes) {
  ASSIGN_OR_RETURN(const auto rows, db.Query(sql::KeyFind{.hashes = hashes}));
  std::map<std::string, Key> keys;
  for (const auto& row : rows) keys.emplace(row.hash, ToKey(row));
  return keys;
}

absl::StatusOr<std::optional<Key>> Read(db::Transaction& tx, int64_t id) {
  return FirstOf(tx.Query(sql::KeyRead{.id = id}));
}

absl::StatusOr<std::vector<Key>> List(db::Transaction& tx,
                                      std::string_view environment,
                                      std::string_view tenant,
                                      const Bookmark& after, int limit) {
  ASSIGN_OR_RETURN(const auto rows,
                   tx.Query(sql::KeyList{.after_id = after.id,
                                         .after_time = after.time,
                                         .environment = environment,
                                         .limit = limit,
                                         .tenant = tenant}));
  return rows.Map(ToKey<sql::KeyList::Row>);
}

absl::StatusOr<std::optional<Key>> Revoke(db::Transaction& tx, int64_t id) {
  return FirstOf(tx.Query(sql::KeyRevoke{.id = id}));
}

absl::StatusOr<int> RevokeTenant(db::Transaction& tx,
                                 std::string_view environment,
                                 std::string_view tenant) {
  ASSIGN_OR_RETURN(const auto revoked,
                   tx.Query(sql::KeyRevokeTenant{.environment = environment,
                                                 .tenant = tenant}));
  return revoked.size();
}

absl::StatusOr<Pruned> Prune(db::Transaction& tx, const Chunk& chunk) {
  return PruneByNumber<sql::KeyPrune>(tx, chunk);
}

}  // namespace postern::api_keys
