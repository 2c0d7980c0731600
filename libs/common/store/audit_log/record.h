#pragma once

#include <string>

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

}  // namespace postern::audit_log
