#pragma once

#include <absl/time/time.h>

#include <cstdint>
#include <string>

#include "libs/common/domain/audit/format.h"
#include "libs/common/platform/db/database.h"
#include "libs/common/platform/status.h"
#include "postern/v1/audit_chain.pb.h"

namespace postern::audit_log {

// Converts a row that has the columns of record_columns.inc.sql.
v1::AuditRecord ToRecord(const auto& row) {
  v1::AuditRecord record;
  record.set_version(row.version);
  record.set_environment(std::string(row.environment));
  record.set_scope(std::string(row.scope));
  record.set_sequence(row.sequence);
  record.set_recorded_at(absl::ToUnixMicros(row.recorded_at));
  record.set_occurred_at(absl::ToUnixMicros(row.occurred_at));
  record.set_recorded_by(std::string(row.recorded_by));
  record.set_idempotency_key(std::string(row.idempotency_key));
  record.set_actor(std::string(row.actor));
  record.set_action(std::string(row.action));
  record.set_target(std::string(row.target));
  record.set_actor_key(row.actor_key);
  record.set_target_key(row.target_key);
  record.set_actor_label(row.actor_label);
  record.set_target_label(row.target_label);
  record.set_ip(row.ip);
  record.set_context(row.context);
  record.set_previous_hash(row.previous_hash);
  record.set_hash(row.hash);
  return record;
}

// Converts a row that has the columns of a checkpoint or an anchor.
template <typename Signed>
Signed ToSigned(const auto& row, absl::Time signed_at,
                const audit::ChainId& chain) {
  Signed statement;
  statement.set_environment(chain.environment);
  statement.set_scope(chain.scope);
  statement.set_version(row.version);
  statement.set_sequence(row.sequence);
  statement.set_hash(row.hash);
  statement.set_signed_at(absl::ToUnixMicros(signed_at));
  statement.set_key_id(std::string(row.key_id));
  statement.set_signature(row.signature);
  return statement;
}

// Signs a checkpoint or an anchor for the entry that has this sequence and
// hash, and stores it with the statement `Sql`.
template <typename Signed, typename Sql>
absl::StatusOr<Signed> SignAndStore(db::Transaction& tx,
                                    const audit::Keys& keys,
                                    const audit::ChainId& chain,
                                    int64_t sequence, const std::string& hash) {
  Signed statement;
  statement.set_environment(chain.environment);
  statement.set_scope(chain.scope);
  statement.set_sequence(sequence);
  statement.set_hash(hash);
  statement.set_signed_at(absl::ToUnixMicros(tx.now()));
  keys.Sign(statement);
  RETURN_IF_ERROR(tx.Execute(Sql{.environment = chain.environment,
                                 .hash = statement.hash(),
                                 .key_id = statement.key_id(),
                                 .scope = chain.scope,
                                 .sequence = statement.sequence(),
                                 .signature = statement.signature(),
                                 .signed_at = tx.now(),
                                 .version = statement.version()}));
  return statement;
}

}  // namespace postern::audit_log
