#include "libs/common/platform/file.h"

#include <cerrno>
#include <string_view>

#include "libs/common/platform/status.h"

namespace postern {
namespace {

constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

}  // namespace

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

}  // namespace postern
