#include "libs/common/store/audit_log/append.h"

#include <absl/time/time.h>

#include <cstdint>
#include <map>
#include <string>
#include <utility>

#include "libs/common/domain/audit/format.h"
#include "libs/common/platform/proto_time.h"
#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"
#include "libs/common/store/audit_log/record.h"
#include "libs/common/store/audit_log/sql.h"
#include "libs/common/store/audit_log/subjects.h"

namespace postern::audit_log {
namespace {

using v1::AuditEntry;
using v1::AuditRecord;

struct Head {
  int64_t sequence = 0;
  std::string hash;
  // It is read under the chain's lock, so that times follow sequences.
  absl::Time now;
};

// By scope.
using Heads = std::map<std::string, Head>;

absl::StatusOr<Heads> LockHeads(db::Transaction& tx,
                                std::string_view environment,
                                std::span<const AuditEntry> entries) {
  ASSIGN_OR_RETURN(
      const auto rows,
      tx.Query(sql::ChainLock{.environment = environment,
                              .first_hash = audit::NoHash(),
                              .scopes = {entries, &AuditEntry::scope}}));
  Heads heads;
  for (const auto& row : rows)
    heads.emplace(row.scope, Head{row.sequence, row.hash, row.locked_at});
  return heads;
}

// The first record to have used each scope and idempotency key.
using Firsts = std::map<std::pair<std::string, std::string>, AuditRecord>;

absl::StatusOr<Firsts> FindFirsts(db::Transaction& tx,
                                  std::string_view environment,
                                  std::span<const AuditEntry> entries) {
  sql::EntryFindRepeated::Keys keys;
  for (const AuditEntry& entry : entries)
    keys.Add({.in_scope = entry.scope(), .key = entry.idempotency_key()});
  ASSIGN_OR_RETURN(const auto rows,
                   tx.Query(sql::EntryFindRepeated{.environment = environment,
                                                   .keys = keys}));
  Firsts firsts;
  for (const auto& row : rows)
    firsts.emplace(Firsts::key_type(row.scope, row.idempotency_key),
                   ToRecord(row));
  return firsts;
}

// Completes a record that has its personal fields, environment, author and
// idempotency key.
void Link(const AuditEntry& entry, Head& head, AuditRecord& record) {
  record.set_version(audit::kVersion);
  record.set_scope(entry.scope());
  record.set_sequence(++head.sequence);
  record.set_recorded_at(absl::ToUnixMicros(head.now));
  record.set_occurred_at(absl::ToUnixMicros(
      entry.has_occurred_at() ? FromProto(entry.occurred_at()) : head.now));
  record.set_actor(entry.actor());
  record.set_action(entry.action());
  record.set_target(entry.target());
  record.set_previous_hash(head.hash);
  record.set_hash(head.hash = audit::HashOf(record));
}

void AddTo(sql::EntryInsert::Records& batch, const AuditRecord& record) {
  batch.Add({.version = record.version(),
             .environment = record.environment(),
             .scope = record.scope(),
             .sequence = record.sequence(),
             .recorded_at = absl::FromUnixMicros(record.recorded_at()),
             .occurred_at = absl::FromUnixMicros(record.occurred_at()),
             .recorded_by = record.recorded_by(),
             .idempotency_key = record.idempotency_key(),
             .actor = record.actor(),
             .action = record.action(),
             .target = record.target(),
             .actor_key = record.actor_key(),
             .target_key = record.target_key(),
             .actor_label = record.actor_label(),
             .target_label = record.target_label(),
             .ip = record.ip(),
             .context = record.context(),
             .previous_hash = record.previous_hash(),
             .hash = record.hash()});
}

absl::Status CheckRepeats(const AuditEntry& entry, const AuditRecord& first) {
  if (first.actor() == entry.actor() && first.action() == entry.action() &&
      first.target() == entry.target())
    return absl::OkStatus();
  return absl::AlreadyExistsError(fmt::format(
      "idempotency_key: \"{}\" was used with another actor, action or target",
      Printable(entry.idempotency_key())));
}

}  // namespace

absl::StatusOr<std::vector<AuditRecord>> Append(
    db::Transaction& tx, const crypto::Keyring* master,
    std::string_view environment, std::string_view recorded_by,
    std::span<const AuditEntry> entries, IfKeyIsTaken if_taken) {
  std::vector<AuditRecord> records(entries.size());
  if (master != nullptr) {
    ASSIGN_OR_RETURN(records,
                     SealPersonalFields(tx, *master, environment, entries));
  }
  ASSIGN_OR_RETURN(Heads heads, LockHeads(tx, environment, entries));
  ASSIGN_OR_RETURN(Firsts firsts, FindFirsts(tx, environment, entries));

  sql::EntryInsert::Records fresh;
  for (size_t i = 0; i < entries.size(); ++i) {
    const AuditEntry& entry = entries[i];
    AuditRecord& record = records[i];
    const Firsts::key_type key{entry.scope(), entry.idempotency_key()};
    if (const auto first = firsts.find(key); first == firsts.end()) {
      record.set_idempotency_key(entry.idempotency_key());
    } else if (absl::Status repeats = CheckRepeats(entry, first->second);
               repeats.ok()) {
      record = first->second;
      continue;
    } else if (if_taken == IfKeyIsTaken::kFail) {
      return repeats;
    }
    record.set_environment(std::string(environment));
    record.set_recorded_by(std::string(recorded_by));
    Link(entry, heads.at(entry.scope()), record);
    AddTo(fresh, record);
    if (!record.idempotency_key().empty()) firsts[key] = record;
  }
  RETURN_IF_ERROR(tx.Execute(sql::EntryInsert{.records = fresh}));
  return records;
}

}  // namespace postern::audit_log
