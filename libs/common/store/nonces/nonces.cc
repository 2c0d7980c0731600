#include "libs/common/store/nonces/nonces.h"

#include "libs/common/platform/db/locking.h"
#include "libs/common/platform/status.h"
#include "libs/common/store/nonces/sql.h"

namespace postern::nonces {

absl::StatusOr<bool> Accept(db::Database& db, const Nonce& nonce,
                            absl::Duration patience) {
  bool accepted = false;
  RETURN_IF_ERROR(
      db::TransactWhenUnlocked(db, patience, [&](db::Transaction& tx) {
        ASSIGN_OR_RETURN(
            const auto inserted,
            tx.Query(sql::NonceAccept{.nonce = nonce.value,
                                      .scope = nonce.scope,
                                      .tenant_key = nonce.tenant_key}));
        accepted = !inserted.empty();
        return absl::OkStatus();
      }));
  return accepted;
}

absl::StatusOr<bool> Seen(db::Database& db, const Nonce& nonce) {
  ASSIGN_OR_RETURN(const auto found,
                   db.Query(sql::NonceFind{.nonce = nonce.value,
                                           .scope = nonce.scope,
                                           .tenant_key = nonce.tenant_key}));
  return !found.empty();
}

absl::StatusOr<Pruned> Prune(db::Transaction& tx, const Chunk& chunk) {
  return PruneByNumber<sql::NoncePrune>(tx, chunk);
}

}  // namespace postern::nonces
