#pragma once

#include <absl/status/statusor.h>

#include <cstdio>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace postern::cli {

// Replaces a file in one step, durably, with one that only its owner can read.
// Destroyed before Commit, it leaves the old one as it was.
class NewFile {
 public:
  static absl::StatusOr<std::unique_ptr<NewFile>> Create(
      const std::string& path);
  ~NewFile();

  // What writers of `path` are writing, or left when they were killed.
  static std::vector<std::string> DraftsOf(const std::string& path);

  absl::Status Write(std::string_view text);
  absl::Status Commit();

 private:
  static constexpr const char* kDraftMark = ".draft-";

  explicit NewFile(const std::string& path)
      : path_(path), draft_(path + kDraftMark + "XXXXXX") {}

  absl::Status Failure() const;

  const std::string path_;
  std::string draft_;
  std::FILE* file_ = nullptr;
};

}  // namespace postern::cli
