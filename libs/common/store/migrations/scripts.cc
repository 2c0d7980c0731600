#include "libs/common/store/migrations/scripts.h"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <optional>
#include <ranges>

#include "libs/common/platform/text.h"
#include "libs/common/store/migrations/concurrent_index.h"
#include "libs/common/store/migrations/guest.h"
#include "libs/common/store/migrations/sql.h"

namespace postern::migrations {
namespace {

// This one adds the column for checksums, and fills it in for those before it.
constexpr size_t kFirstWithChecksum = 9;

std::string PrintMigration(std::string_view schema, const Migration& migration,
                           size_t number) {
  const std::optional<ConcurrentIndex> index =
      ConcurrentIndex::Parse(migration.sql);
  const std::string in_turn = absl::StrReplaceAll(
      sql::kInTurnScript, {{"@schema", ToAbsl(schema)},
                           {"@name", ToAbsl(migration.name)},
                           {"@number", std::to_string(number)}});
  return InSchema(schema,
                  (index ? index->Script(schema) : std::string(migration.sql)) +
                      "\n" + RecordScript(migration, number),
                  in_turn);
}

}  // namespace

std::string PrepareScript(std::string_view schema,
                          std::span<const Migration> migrations) {
  const std::string names = fmt::format(
      "{}",
      fmt::join(std::views::transform(migrations, &Migration::name), " "));
  return absl::StrReplaceAll(sql::kPrepareScript,
                             {{"@schema", ToAbsl(schema)}, {"@names", names}});
}

std::string RecordScript(const Migration& migration, size_t number) {
  std::string script = absl::StrReplaceAll(
      sql::kRecordScript,
      {{"@name", ToAbsl(migration.name)}, {"@number", std::to_string(number)}});
  if (number < kFirstWithChecksum) return script;
  return fmt::format(
      "{}\nUPDATE migrations SET checksum = '{}' WHERE name = '{}';", script,
      migration.checksum, migration.name);
}

std::string InSchema(std::string_view schema, std::string_view statements,
                     std::string_view guard) {
  return absl::StrReplaceAll(sql::kInSchemaScript,
                             {{"@schema", ToAbsl(schema)},
                              {"@guard", ToAbsl(guard)},
                              {"@statements", ToAbsl(statements)}});
}

std::string Print(std::span<const Migration> migrations,
                  const PrintOptions& options) {
  std::string text = fmt::format(
      "-- Takes Postern's schema \"{}\" from version {} to version {}.\n\n",
      options.schema, options.from, migrations.size());
  if (options.from == 0 && !options.despite_publication) {
    text += absl::StrReplaceAll(
        sql::kRefusePublicationScript,
        {{"@schema", options.schema}, {"@message", RefusePublication("%")}});
    text += "\n\n";
  }
  text += PrepareScript(options.schema, migrations) + "\n";
  for (size_t i = options.from; i < migrations.size(); ++i) {
    text += fmt::format("\n-- {}\n{}\n", migrations[i].name,
                        PrintMigration(options.schema, migrations[i], i + 1));
  }
  if (options.test_kit) {
    text += fmt::format(
        "\n-- The test kit, which shows and deletes every event. It is for "
        "test databases only.\n{}\n",
        InSchema(options.schema, sql::kTestKitScript));
  }
  return text;
}

}  // namespace postern::migrations
