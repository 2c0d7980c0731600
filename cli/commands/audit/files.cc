#include "cli/commands/audit/files.h"

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string_view>
#include <system_error>
#include <vector>

#include "cli/lines.h"
#include "libs/common/domain/kinds/audit_stream/formats.h"
#include "libs/common/platform/json/json.h"
#include "libs/common/platform/proto_json.h"
#include "libs/common/platform/status.h"

namespace postern::cli {
namespace {

// The parser would let a line repeat a field, or spell it another way, and so
// show a reader text that no hash covers.
template <typename Item>
absl::Status CheckFieldsAreExact(std::string_view json) {
  static const std::vector<std::string> kPointers = [] {
    std::vector<std::string> pointers;
    pointers.reserve(Item::descriptor()->field_count());
    for (int i = 0; i < Item::descriptor()->field_count(); ++i)
      pointers.push_back("/" + Item::descriptor()->field(i)->name());
    return pointers;
  }();
  if (std::ranges::none_of(json::Find(json, kPointers),
                           &std::string_view::empty) &&
      std::ranges::count(json::Redact(json, kPointers), ':') ==
          std::ssize(kPointers))
    return absl::OkStatus();
  return Invalid("must have each of its fields once, as an export names them");
}

template <typename Item>
absl::Status ParseItem(std::string_view line, Each<Item> handle) {
  Item item;
  RETURN_IF_ERROR(CheckObject(line));
  RETURN_IF_ERROR(FromJson(line, item));
  RETURN_IF_ERROR(CheckFieldsAreExact<Item>(line));
  handle(item);
  return absl::OkStatus();
}

absl::Status ParseLines(const std::string& path, auto parse) {
  return ReadLines(path, [&](int64_t number, std::string_view line) {
    return Annotate(path, AtLine(number, parse(line)));
  });
}

template <typename Item>
absl::Status ReadItems(const std::string& path, Each<Item> handle) {
  return ParseLines(path, [&](std::string_view line) {
    return ParseItem<Item>(line, handle);
  });
}

}  // namespace

absl::Status ReadEntries(const std::string& directory,
                         Each<v1::AuditRecord> handle) {
  return ReadItems<v1::AuditRecord>(directory + kEntriesFile, handle);
}

absl::Status ReadCheckpoints(const std::string& directory,
                             Each<v1::AuditCheckpoint> handle) {
  return ReadItems<v1::AuditCheckpoint>(directory + kCheckpointsFile, handle);
}

absl::Status ReadAnchors(const std::string& directory,
                         Each<v1::AuditAnchor> handle) {
  const absl::Status status =
      ReadItems<v1::AuditAnchor>(directory + kAnchorsFile, handle);
  return absl::IsNotFound(status) ? absl::OkStatus() : status;
}

absl::Status ReadKeptCheckpoints(const std::string& path,
                                 Each<v1::AuditCheckpoint> handle) {
  const auto parse = [&](std::string_view line) {
    const std::optional<std::string> sent =
        kinds::audit_stream::CheckpointIn(line);
    if (sent == "") return absl::OkStatus();
    return ParseItem<v1::AuditCheckpoint>(sent ? std::string_view(*sent) : line,
                                          handle);
  };
  std::error_code error;
  if (!std::filesystem::is_directory(path, error))
    return ParseLines(path, parse);
  for (std::filesystem::recursive_directory_iterator file(path, error), end;
       !error && file != end; file.increment(error)) {
    // An anchor has a checkpoint's fields, and would be taken for a forged one.
    if (file->is_regular_file(error) &&
        !file->path().string().ends_with(kAnchorsFile))
      RETURN_IF_ERROR(ParseLines(file->path(), parse));
  }
  return error ? absl::ErrnoToStatus(error.value(), "cannot read " + path)
               : absl::OkStatus();
}

}  // namespace postern::cli
