#include "cli/lines.h"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <utility>

#include "cli/terminal.h"
#include "libs/common/platform/file.h"
#include "libs/common/platform/json/json.h"
#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"

namespace postern::cli {
namespace {

// An array is read whole.
constexpr size_t kLargestArray = 64 << 20;

// `array` has an empty line for each that was before it in the file.
absl::Status ReadElements(std::string_view array, const LineHandler& handle) {
  RETURN_IF_ERROR(
      Annotate("the array", json::Check(array, json::kMaxWrappedDepth)));
  int64_t number = 1;
  size_t counted = 0;
  return json::ForEach(Trim(array), [&](const std::string& index,
                                        std::string_view element) {
    const size_t start = &element.front() - &array.front();
    number += std::ranges::count(array.substr(counted, start - counted), '\n');
    counted = start;
    const absl::Status status =
        element.starts_with('{')
            ? handle(number, element)
            : AtLine(number, Invalid("is not a JSON object"));
    return Annotate(fmt::format("element [{}]", index), status);
  });
}

}  // namespace

absl::Status CheckObject(std::string_view line) {
  if (!IsUtf8(line)) return Invalid("is not UTF-8");
  if (const absl::Status status = json::Check(line); !status.ok())
    return Invalid("{}; each line must be one JSON object", Message(status));
  return line.starts_with('{') ? absl::OkStatus()
                               : Invalid("is not a JSON object");
}

absl::Status ReadLines(const std::string& path, const LineHandler& handle,
                       size_t longest) {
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
      if (text.size() > longest)
        return AtLine(number, Invalid("is over {} MiB", longest >> 20));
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

absl::Status ReadJsonRecords(const std::string& path,
                             const LineHandler& handle) {
  std::string array;
  int64_t last = 0;
  const auto take = [&](int64_t number, std::string_view line) {
    const int64_t before = std::exchange(last, number);
    if (array.empty() && (before > 0 || !line.starts_with('['))) {
      if (line.size() > kLongestLine)
        return AtLine(number, Invalid("is over 4 MiB"));
      if (before == 0 && !line.starts_with('{'))
        return AtLine(
            number,
            Invalid("is not JSON Lines or a JSON array; each record must be a "
                    "JSON object, so convert a CSV file first"));
      RETURN_IF_ERROR(AtLine(number, CheckObject(line)));
      return handle(number, line);
    }
    array.append(number - std::max<int64_t>(before, 1), '\n').append(line);
    return array.size() <= kLargestArray
               ? absl::OkStatus()
               : Invalid(
                     "an array can have up to 64 MiB; write a larger file as "
                     "JSON Lines");
  };
  RETURN_IF_ERROR(ReadLines(path, take, kLargestArray));
  return array.empty() ? absl::OkStatus() : ReadElements(array, handle);
}

std::string NameLines(std::span<const int64_t> numbers) {
  std::string runs;
  for (size_t first = 0, last = 0; first < numbers.size(); first = ++last) {
    while (last + 1 < numbers.size() && numbers[last + 1] <= numbers[last] + 1)
      ++last;
    runs += fmt::format("{}{}", runs.empty() ? "" : ", ", numbers[first]);
    if (numbers[last] > numbers[first])
      runs += fmt::format("-{}", numbers[last]);
  }
  return (runs.find_first_of(",-") == std::string::npos ? "line " : "lines ") +
         runs;
}

absl::Status AtLine(int64_t number, const absl::Status& status) {
  return status.ok() ? status
                     : Annotate(fmt::format("line {}", number), status);
}

}  // namespace postern::cli
