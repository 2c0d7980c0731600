#include "libs/common/store/audit_log/subjects.h"

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "libs/common/domain/audit/entry.h"
#include "libs/common/domain/ids.h"
#include "libs/common/platform/crypto/hash.h"
#include "libs/common/platform/status.h"
#include "libs/common/store/audit_log/sql.h"

namespace postern::audit_log {
namespace {

using v1::AuditEntry;
using v1::AuditRecord;

// Subjects' keys by id. A key that was erased, or whose master key is lost, is
// left out.
using Keys = std::map<int64_t, std::string>;

struct PersonalField {
  std::string_view name;
  bool of_actor;
  bool of_target;
  const std::string& (AuditEntry::*plain)() const;
  std::string* (AuditEntry::*mutable_plain)();
  const std::string& (AuditRecord::*sealed)() const;
  std::string* (AuditRecord::*mutable_sealed)();

  // A field of two subjects takes both their keys, so erasing either erases it.
  std::optional<crypto::Keyring> KeyIn(const AuditRecord& record,
                                       const Keys& keys) const {
    std::string joined;
    for (const int64_t id : {of_actor ? record.actor_key() : 0,
                             of_target ? record.target_key() : 0}) {
      if (id == 0) continue;
      if (!keys.contains(id)) return std::nullopt;
      joined += keys.at(id);
    }
    return crypto::Keyring::Of(crypto::Sha256(joined));
  }
};

constexpr std::array<PersonalField, 4> kPersonalFields{{
    {"actor_label", true, false, &AuditEntry::actor_label,
     &AuditEntry::mutable_actor_label, &AuditRecord::actor_label,
     &AuditRecord::mutable_actor_label},
    {"target_label", false, true, &AuditEntry::target_label,
     &AuditEntry::mutable_target_label, &AuditRecord::target_label,
     &AuditRecord::mutable_target_label},
    {"ip", true, false, &AuditEntry::ip, &AuditEntry::mutable_ip,
     &AuditRecord::ip, &AuditRecord::mutable_ip},
    {"context", true, true, &AuditEntry::context, &AuditEntry::mutable_context,
     &AuditRecord::context, &AuditRecord::mutable_context},
}};

// Adds a row's key to `keys`, and returns whether it opened.
bool OpenKey(const auto& row, const crypto::Keyring& master, Keys& keys) {
  const auto key =
      master.Open(row.secrets, FormatId(kSubjectKeyPrefix, row.id));
  if (key.ok()) keys[row.id] = *key;
  return key.ok();
}

// Gives each of `subjects` the id of a key in `keys`.
absl::Status FindOrMakeKeys(db::Transaction& tx, const crypto::Keyring& master,
                            std::string_view environment,
                            std::map<std::string, int64_t>& subjects,
                            Keys& keys) {
  const auto name = [](const auto& item) -> const std::string& {
    return item.first;
  };
  ASSIGN_OR_RETURN(const auto found,
                   tx.Query(sql::SubjectFind{.environment = environment,
                                             .subjects = {subjects, name}}));
  for (const auto& row : found) {
    if (OpenKey(row, master, keys)) subjects[std::string(row.subject)] = row.id;
  }

  sql::SubjectInsert::Keys made;
  for (auto& [subject, id] : subjects) {
    if (id != 0) continue;
    id = RandomId();
    keys[id] = crypto::RandomBytes(32);
    made.Add(
        {.id = id,
         .subject = subject,
         .secrets = master.Seal(keys[id], FormatId(kSubjectKeyPrefix, id))});
  }
  if (made.empty()) return absl::OkStatus();
  return tx.Execute(
      sql::SubjectInsert{.environment = environment, .keys = made});
}

}  // namespace

absl::StatusOr<std::vector<AuditRecord>> SealPersonalFields(
    db::Transaction& tx, const crypto::Keyring& master,
    std::string_view environment, std::span<const AuditEntry> entries) {
  std::map<std::string, int64_t> subjects;
  for (const AuditEntry& entry : entries) {
    for (const PersonalField& field : kPersonalFields) {
      if ((entry.*field.plain)().empty()) continue;
      if (field.of_actor) subjects[entry.actor()];
      if (field.of_target && !entry.target().empty()) subjects[entry.target()];
    }
  }
  std::vector<AuditRecord> records(entries.size());
  if (subjects.empty()) return records;
  Keys keys;
  RETURN_IF_ERROR(FindOrMakeKeys(tx, master, environment, subjects, keys));

  for (size_t i = 0; i < entries.size(); ++i) {
    AuditRecord& record = records[i];
    for (const PersonalField& field : kPersonalFields) {
      const std::string& plain = (entries[i].*field.plain)();
      if (plain.empty()) continue;
      if (field.of_actor) record.set_actor_key(subjects[entries[i].actor()]);
      if (field.of_target) record.set_target_key(subjects[entries[i].target()]);
      *(record.*field.mutable_sealed)() =
          field.KeyIn(record, keys)->Seal(plain, field.name);
    }
  }
  return records;
}

absl::StatusOr<std::vector<AuditEntry>> OpenRecords(
    db::Transaction& tx, const crypto::Keyring& master,
    std::span<const AuditRecord> records) {
  std::set<int64_t> ids;
  for (const AuditRecord& record : records)
    ids.insert({record.actor_key(), record.target_key()});
  ASSIGN_OR_RETURN(const auto rows, tx.Query(sql::SubjectRead{.ids = ids}));
  Keys keys;
  for (const auto& row : rows) OpenKey(row, master, keys);

  std::vector<AuditEntry> entries;
  for (const AuditRecord& record : records) {
    AuditEntry& entry = entries.emplace_back(audit::ShowRecord(record));
    for (const PersonalField& field : kPersonalFields) {
      const std::string& sealed = (record.*field.sealed)();
      if (sealed.empty()) continue;
      const std::optional<crypto::Keyring> key = field.KeyIn(record, keys);
      const auto plain =
          key ? key->Open(sealed, field.name) : absl::NotFoundError("erased");
      if (plain.ok()) {
        *(entry.*field.mutable_plain)() = *plain;
      } else {
        entry.add_erased(std::string(field.name));
      }
    }
  }
  return entries;
}

absl::StatusOr<bool> EraseSubject(db::Transaction& tx,
                                  std::string_view environment,
                                  std::string_view subject) {
  ASSIGN_OR_RETURN(const auto erased,
                   tx.Query(sql::SubjectErase{.environment = environment,
                                              .subject = subject}));
  return !erased.empty();
}

constinit const SealedTable kSealedSubjectKeys =
    MakeSealedTable<sql::SubjectCountSealed, sql::SubjectFindSealed,
                    sql::SubjectReseal>(kSubjectKeyPrefix);

}  // namespace postern::audit_log
