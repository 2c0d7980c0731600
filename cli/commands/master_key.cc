#include "cli/commands/master_key.h"

#include <absl/status/statusor.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_join.h>

#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "cli/config.h"
#include "cli/terminal.h"
#include "libs/common/platform/crypto/keyring.h"
#include "libs/common/platform/db/database.h"
#include "libs/common/platform/status.h"
#include "libs/common/store/master_keys/master_keys.h"
#include "libs/common/store/migrations/migrate.h"

namespace postern::cli {
namespace {

constexpr int kDefaultChunk = 200;
constexpr int kLargestChunk = 1'000;
constexpr int64_t kProgressEvery = 10'000;

absl::StatusOr<std::unique_ptr<db::Database>> OpenMigrated(
    const Arguments& arguments) {
  ASSIGN_OR_RETURN(std::unique_ptr<db::Database> db, OpenDatabase(arguments));
  RETURN_IF_ERROR(migrations::CheckSchema(*db));
  return db;
}

std::string AsJson(const std::vector<master_keys::MasterKey>& keys) {
  std::vector<std::string> items;
  items.reserve(keys.size());
  for (const master_keys::MasterKey& key : keys) {
    items.push_back(fmt::format(
        R"({{"id":"{}","current":{},"forgotten":{},"endpoints":{},"audit_subjects":{}}})",
        key.id, key.current, key.forgotten, key.sealed.endpoints,
        key.sealed.audit_subjects));
  }
  return fmt::format("{{\"keys\":[{}]}}\n", absl::StrJoin(items, ","));
}

std::string AsTable(const std::vector<master_keys::MasterKey>& keys) {
  if (keys.empty()) return "No service has started with a master key yet.\n";
  std::string table = "ID        ENDPOINTS  AUDIT SUBJECTS  STATE\n";
  for (const master_keys::MasterKey& key : keys) {
    const char* state = key.current ? "current" : "still needed";
    table += fmt::format("{}  {:<9}  {:<14}  {}\n", key.id,
                         key.sealed.endpoints, key.sealed.audit_subjects,
                         key.forgotten ? "forgotten" : state);
  }
  return table;
}

absl::Status PrintKeys(const Arguments& arguments, db::Database& db) {
  ASSIGN_OR_RETURN(const std::vector<master_keys::MasterKey> keys,
                   master_keys::ListMasterKeys(db));
  return Write(arguments.json ? AsJson(keys) : AsTable(keys));
}

absl::Status Generate(const Arguments& arguments) {
  const std::string key = crypto::Keyring::GenerateKey();
  return Write(arguments.json ? fmt::format("{{\"key\":\"{}\"}}\n", key)
                              : key + "\n");
}

absl::Status ShowStatus(const Arguments& arguments) {
  ASSIGN_OR_RETURN(const auto db, OpenMigrated(arguments));
  return PrintKeys(arguments, *db);
}

absl::Status RunReseal(const Arguments& arguments) {
  int chunk = kDefaultChunk;
  if (const auto given = arguments.Get("--chunk");
      given && (!absl::SimpleAtoi(*given, &chunk) || chunk < 1 ||
                chunk > kLargestChunk)) {
    return Invalid("--chunk: must be a whole number from 1 to {}",
                   kLargestChunk);
  }
  const auto list = FlagOrVariable(arguments, "--master-key");
  if (!list)
    return Invalid("POSTERN_MASTER_KEY is not set; give the services' list");
  ASSIGN_OR_RETURN(const crypto::Keyring keyring,
                   Annotate("master_key", crypto::Keyring::Parse(*list)));
  ASSIGN_OR_RETURN(const auto db, OpenMigrated(arguments));

  int64_t done = 0;
  int64_t subjects = 0;
  size_t damaged = 0;
  RETURN_IF_ERROR(master_keys::Reseal(
      *db, keyring, chunk, [&](const master_keys::Resealed& step) {
        for (const absl::Status& fault : step.faults) Say(Message(fault));
        damaged += step.faults.size();
        subjects += step.audit_subjects;
        const int64_t before =
            std::exchange(done, done + step.endpoints + step.audit_subjects);
        if (done / kProgressEvery > before / kProgressEvery)
          Say(fmt::format("{} so far.", done));
      }));
  Say(fmt::format("Endpoints resealed: {}. Audit subjects: {}.",
                  done - subjects, subjects));
  RETURN_IF_ERROR(PrintKeys(arguments, *db));
  if (damaged == 0) return absl::OkStatus();
  return absl::DataLossError(
      "what is named above could not be opened; delete such endpoints and "
      "create them again");
}

absl::Status Forget(const Arguments& arguments) {
  ASSIGN_OR_RETURN(const auto db, OpenMigrated(arguments));
  RETURN_IF_ERROR(
      master_keys::ForgetMasterKey(*db, arguments.Get("ID").value_or("")));
  return PrintKeys(arguments, *db);
}

}  // namespace

Command MasterKeyCommands() {
  const Parameters reseal{
      {"--master-key", "KEYS", "",
       "The services' list, @FILE or -. Default: POSTERN_MASTER_KEY.",
       Form::kSecret},
      {"--chunk", "N", "",
       "The most endpoints in one transaction. Default: 200."}};
  const Parameters forget{{"ID", "", "", "The lost key's id."}};
  return {.name = "master-key",
          .summary = "Rotate the key that seals endpoints' secrets.",
          .subcommands =
              {
                  {"generate", "Print a new key.", {}, Generate},
                  {"status", "List the keys that are still in use.",
                   DatabaseParameters(), ShowStatus},
                  {"reseal",
                   "Move every endpoint's secrets to the first key. Safe to "
                   "repeat.",
                   reseal + DatabaseParameters(), RunReseal},
                  {"forget",
                   "Let services start without a lost key. Nothing is erased.",
                   forget + DatabaseParameters(), Forget},
              },
          .examples =
              "postern master-key generate\n"
              "postern master-key status\n"
              "postern master-key reseal --master-key @keys.txt\n"
              "postern master-key forget ID"};
}

}  // namespace postern::cli
