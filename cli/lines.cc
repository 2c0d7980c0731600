#include "cli/lines.h"

#include <cerrno>
#include <cstdio>
#include <memory>

#include "cli/terminal.h"
#include "libs/common/platform/file.h"
#include "libs/common/platform/json/json.h"
#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"

namespace postern::cli {
namespace {

constexpr size_t kLongestLine = 4 << 20;

}  // namespace

absl::Status CheckObject(std::string_view line) {
  if (!IsUtf8(line)) return Invalid("is not UTF-8");
  if (const absl::Status status = json::Check(line); !status.ok())
    return Invalid("{}; each line must be one JSON object", Message(status));
  return line.starts_with('{') ? absl::OkStatus()
                               : Invalid("is not a JSON object");
}

absl::Status ReadLines(const std::string& path, const LineHandler& handle) {
  const std::string name = path == "-" ? "standard input" : path;
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> opened(
      path == "-" ? nullptr : std::fopen(path.c_str(), "rbe"), std::fclose);
  std::FILE* file = path == "-" ? stdin : opened.get();
  if (file == nullptr) return absl::ErrnoToStatus(errno, "cannot read " + name);

  std::string text;
  for (int64_t number = 1; std::feof(file) == 0; ++number) {
    text.clear();
    for (int c = 0; (c = getc_unlocked(file)) != EOF && c != '\n';) {
      text += static_cast<char>(c);
      if (text.size() > kLongestLine)
        return AtLine(number, Invalid("is over 4 MiB"));
    }
    if (std::ferror(file) != 0)
      return absl::ErrnoToStatus(errno, "cannot read " + name);
    // Files that were concatenated may have a byte-order mark on any line.
    RETURN_IF_ERROR(DropByteOrderMark(name, text));
    const std::string_view line = Trim(text);
    if (!line.empty()) RETURN_IF_ERROR(handle(number, line));
  }
  return absl::OkStatus();
}

absl::Status ReadJsonLines(
    const std::string& path, const LineHandler& handle,
    const std::function<absl::Status(absl::Status)>& refuse) {
  return ReadLines(path, [&](int64_t number, std::string_view line) {
    const absl::Status status = CheckObject(line);
    return status.ok() ? handle(number, line) : refuse(AtLine(number, status));
  });
}

absl::Status AtLine(int64_t number, const absl::Status& status) {
  return status.ok() ? status
                     : Annotate(fmt::format("line {}", number), status);
}

}  // namespace postern::cli
