// The input is the lines of an export's two files, which `postern audit verify`
// checks against the golden export's key. A fuzzer can make no hash and no
// signature, so whatever verifies must be a part of the golden export.

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "cli/commands/audit/audit.h"
#include "cli/commands/audit/files.h"
#include "libs/common/platform/proto_json.h"
#include "libs/common/platform/text.h"
#include "tests/fuzz/fuzz.h"

namespace postern::fuzz {
namespace {

const std::string kGolden = "tests/audit/golden";

// A folder that is removed when the program ends.
struct Scratch {
  Scratch() { REQUIRE(mkdtemp(path.data()) != nullptr); }
  ~Scratch() { std::filesystem::remove_all(path); }

  std::string path = std::filesystem::temp_directory_path() / "export-XXXXXX";
};

bool Verifies(const std::string& directory) {
  return cli::AuditVerifyCommand()
      .run({.given = {{{"--export"}, {directory}},
                      {{"--public-key"}, {"@" + kGolden + "/public-key"}}}})
      .ok();
}

// Counts the colons, brackets and braces that are outside strings.
int CountMarks(std::string_view line) {
  int marks = 0;
  bool quoted = false;
  for (size_t i = 0; i < line.size(); ++i) {
    if (line[i] == '"') quoted = !quoted;
    if (!quoted && (line[i] == ':' || line[i] == '[' || line[i] == '{'))
      ++marks;
    if (line[i] == '\\') ++i;
  }
  return marks;
}

// Reads a file that has verified.
template <typename Item>
std::vector<Item> Read(const std::string& path) {
  std::vector<Item> items;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with("\xef\xbb\xbf")) line.erase(0, 3);
    if (Trim(line).empty()) continue;
    REQUIRE(FromJson(Trim(line), items.emplace_back()).ok());
    // A repeated or nested field could show text that no hash covers.
    REQUIRE(CountMarks(line) == 1 + Item::descriptor()->field_count());
  }
  return items;
}

// Reads one file of an export, and requires each item to be a golden one.
template <typename Item>
std::vector<Item> ReadGenuine(const std::string& directory, const char* name) {
  static const std::vector<Item> kGenuine = Read<Item>(kGolden + name);
  std::vector<Item> items = Read<Item>(directory + name);
  for (const Item& item : items) {
    REQUIRE(std::ranges::any_of(kGenuine, [&](const Item& genuine) {
      return genuine.SerializeAsString() == item.SerializeAsString();
    }));
  }
  return items;
}

void CheckUnchanged(const std::string& directory) {
  std::map<audit::ChainId, int64_t> lengths;
  for (const auto& entry :
       ReadGenuine<v1::AuditRecord>(directory, cli::kEntriesFile)) {
    const int64_t expected = ++lengths[audit::ChainId::Of(entry)];
    REQUIRE(entry.sequence() == expected);
  }
  REQUIRE(!lengths.empty());
  for (const auto& checkpoint :
       ReadGenuine<v1::AuditCheckpoint>(directory, cli::kCheckpointsFile))
    REQUIRE(checkpoint.sequence() <= lengths[audit::ChainId::Of(checkpoint)]);
}

void Run(std::string_view input) {
  // Without this, a verifier that refused everything would pass.
  static const bool kGoldenVerifies = Verifies(kGolden);
  REQUIRE(kGoldenVerifies);

  static const Scratch kScratch;
  std::ofstream entries(kScratch.path + cli::kEntriesFile);
  std::ofstream checkpoints(kScratch.path + cli::kCheckpointsFile);
  while (!input.empty()) {
    const std::string_view line = TakeUntil('\n', input);
    const bool is_signed = line.find("signed_at") != std::string_view::npos;
    (is_signed ? checkpoints : entries) << line << '\n';
  }
  REQUIRE(entries.flush() && checkpoints.flush());
  if (Verifies(kScratch.path)) CheckUnchanged(kScratch.path);
}

}  // namespace
}  // namespace postern::fuzz

FUZZ_TARGET(postern::fuzz::Run)
