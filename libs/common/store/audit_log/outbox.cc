#include "libs/common/store/audit_log/outbox.h"

#include <spdlog/spdlog.h>

#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "libs/common/domain/audit/entry.h"
#include "libs/common/domain/tenant.h"
#include "libs/common/platform/json/json.h"
#include "libs/common/platform/proto_time.h"
#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"
#include "libs/common/store/audit_log/append.h"
#include "libs/common/store/audit_log/sql.h"
#include "postern/v1/audit.pb.h"

namespace postern::audit_log {
namespace {

constexpr int kChainedAtOnce = 500;
constexpr const char* kSqlAuthor = "sql";

v1::AuditEntry ToEntry(const sql::OutboxTake::Row& row) {
  v1::AuditEntry entry;
  entry.set_environment(std::string(row.environment));
  entry.set_scope(std::string(row.scope));
  entry.set_allocated_occurred_at(NewTimestamp(row.occurred_at));
  entry.set_action(std::string(row.action));
  entry.set_actor(std::string(row.actor));
  entry.set_target(std::string(row.target));
  entry.set_idempotency_key(std::string(row.idempotency_key));
  entry.set_actor_label(std::string(row.actor_label));
  entry.set_target_label(std::string(row.target_label));
  entry.set_ip(std::string(row.ip));
  entry.set_context(std::string(row.context));
  return entry;
}

// It leaves out the row's personal fields, which no erasure would find here.
v1::AuditEntry Refusal(const v1::AuditEntry& refused, const absl::Status& why) {
  spdlog::warn("audit: refused a row that postern.audit() did not write: {}",
               Message(why));
  v1::AuditEntry entry;
  entry.set_environment(CheckEnvironment(refused.environment()).ok()
                            ? refused.environment()
                            : "default");
  entry.set_scope(std::string(audit::kEnvironmentScope));
  entry.set_actor(kSqlAuthor);
  entry.set_action("postern.audit.refuse");
  entry.set_context(json::Object()
                        .Text("error", Message(why))
                        .Text("environment", Printable(refused.environment()))
                        .Text("scope", Printable(refused.scope()))
                        .Text("actor", Printable(refused.actor()))
                        .Text("action", Printable(refused.action()))
                        .Text("target", Printable(refused.target()))
                        .Close());
  return entry;
}

}  // namespace

absl::StatusOr<bool> AnyUnchained(db::Database& db) {
  ASSIGN_OR_RETURN(const auto rows, db.Poll(sql::OutboxPeek{}));
  return !rows.empty();
}

absl::StatusOr<std::optional<absl::Time>> FindOldestUnchained(
    db::Transaction& tx) {
  return tx.QueryValue(sql::OutboxFindOldest{});
}

absl::StatusOr<int> ChainNext(db::Transaction& tx,
                              const crypto::Keyring& master, int chains,
                              audit::ChainId& last) {
  ASSIGN_OR_RETURN(const auto rows, tx.Query(sql::OutboxTake{
                                        .after_environment = last.environment,
                                        .after_scope = last.scope,
                                        .chains = chains,
                                        .limit = kChainedAtOnce}));
  std::map<std::string, std::vector<v1::AuditEntry>> by_environment;
  for (const auto& row : rows) {
    v1::AuditEntry entry = ToEntry(row);
    last = audit::ChainId::Of(entry);
    if (const absl::Status valid = audit::CheckSqlEntry(entry); !valid.ok())
      entry = Refusal(entry, valid);
    std::vector<v1::AuditEntry>& entries = by_environment[entry.environment()];
    entries.push_back(std::move(entry));
  }
  // The host has committed, so it is too late to refuse a key.
  for (const auto& [environment, entries] : by_environment) {
    RETURN_IF_ERROR(Append(tx, &master, environment, kSqlAuthor, entries,
                           IfKeyIsTaken::kDropKey)
                        .status());
  }
  return static_cast<int>(rows.size());
}

}  // namespace postern::audit_log
