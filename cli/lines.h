#pragma once

#include <absl/status/status.h>
#include <absl/status/statusor.h>

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>

namespace postern::cli {

inline constexpr size_t kLongestLine = 4 << 20;

using LineHandler =
    std::function<absl::Status(int64_t number, std::string_view line)>;

// Reads a file, or standard input for "-", and gives `handle` each line that is
// not blank, trimmed.
absl::Status ReadLines(const std::string& path, const LineHandler& handle,
                       size_t longest = kLongestLine);

// Accepts one JSON object.
absl::Status CheckObject(std::string_view line);

// Reads a file of JSON Lines, or standard input for "-", a line at a time.
// `handle` gets each object, checked and trimmed. For any other line that is
// not blank, `refuse` gets the reason. An error from either stops the reading.
absl::Status ReadJsonLines(
    const std::string& path, const LineHandler& handle,
    const std::function<absl::Status(absl::Status)>& refuse = std::identity());

// ReadJsonLines, for a file that may also be one JSON array. Each element
// counts as the line that it begins on, and its own lines are trimmed.
absl::Status ReadJsonRecords(const std::string& path,
                             const LineHandler& handle);

// Numbers that rise, as in "line 4" or "lines 1-3, 7".
std::string NameLines(std::span<const int64_t> numbers);

// Puts "line N: " before an error's message.
absl::Status AtLine(int64_t number, const absl::Status& status);

}  // namespace postern::cli
