#include "cli/input.h"

#include <cerrno>
#include <cstdio>
#include <string_view>

#include "libs/common/platform/status.h"

namespace postern::cli {
namespace {

constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

absl::StatusOr<std::string> ReadText(std::FILE* file, const std::string& name,
                                     size_t max_bytes) {
  std::string text(kByteOrderMark.size() + max_bytes + 1, '\0');
  text.resize(std::fread(text.data(), 1, text.size(), file));
  if (std::ferror(file) != 0) {
    return absl::ErrnoToStatus(errno, "cannot read " + name);
  }
  RETURN_IF_ERROR(DropByteOrderMark(name, text));
  if (text.size() > max_bytes) {
    return Invalid("{} is over the limit of {} KiB", name, max_bytes / 1024);
  }
  return text;
}

}  // namespace

absl::Status DropByteOrderMark(const std::string& name, std::string& text) {
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) {
    return Invalid("{} is UTF-16; save it as UTF-8", name);
  }
  if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
  return absl::OkStatus();
}

absl::StatusOr<std::string> ReadTextFile(const std::string& path,
                                         size_t max_bytes) {
  std::FILE* file = std::fopen(path.c_str(), "rbe");
  if (file == nullptr) return absl::ErrnoToStatus(errno, "cannot read " + path);
  absl::StatusOr<std::string> text = ReadText(file, path, max_bytes);
  std::fclose(file);
  return text;
}

absl::StatusOr<std::string> ReadInput(const std::string& argument,
                                      size_t max_bytes) {
  if (argument == "-") return ReadText(stdin, "standard input", max_bytes);
  if (argument.starts_with('@')) {
    return ReadTextFile(argument.substr(1), max_bytes);
  }
  return argument;
}

}  // namespace postern::cli
