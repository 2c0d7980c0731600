#include "cli/env_file.h"

#include <absl/strings/match.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include "cli/new_file.h"
#include "libs/common/platform/file.h"
#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"

namespace postern::cli {
namespace {

constexpr size_t kMaxFileBytes = 64 << 10;
constexpr const char* kEscapedQuote = R"('\'')";

}  // namespace

absl::StatusOr<Variables> ReadEnvFile(const std::filesystem::path& path) {
  const absl::StatusOr<std::string> text = ReadTextFile(path, kMaxFileBytes);
  if (absl::IsNotFound(text.status())) return Variables();
  RETURN_IF_ERROR(text.status());

  Variables variables;
  int number = 0;
  for (absl::string_view line : absl::StrSplit(*text, '\n')) {
    ++number;
    line = absl::StripAsciiWhitespace(line);
    if (line.empty() || line.front() == '#') continue;
    if (!absl::ConsumePrefix(&line, "export ") ||
        !absl::ConsumeSuffix(&line, "'") || !absl::StrContains(line, "='")) {
      return Invalid("{}: line {} is not of the form export NAME='value'",
                     path.string(), number);
    }
    const size_t equals = line.find("='");
    variables[std::string(line.substr(0, equals))] =
        absl::StrReplaceAll(line.substr(equals + 2), {{kEscapedQuote, "'"}});
  }
  return variables;
}

absl::Status WriteEnvFile(const std::filesystem::path& path,
                          const Variables& variables) {
  ASSIGN_OR_RETURN(const auto file, NewFile::Create(path));
  for (const auto& [name, value] : variables) {
    RETURN_IF_ERROR(
        file->Write(fmt::format("export {}={}\n", name, ShellQuote(value))));
  }
  return file->Commit();
}

std::string ShellQuote(std::string_view text) {
  return fmt::format("'{}'",
                     absl::StrReplaceAll(ToAbsl(text), {{"'", kEscapedQuote}}));
}

}  // namespace postern::cli
