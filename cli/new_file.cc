#include "cli/new_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <system_error>

#include "libs/common/platform/status.h"

namespace postern::cli {

absl::StatusOr<std::unique_ptr<NewFile>> NewFile::Create(
    const std::string& path) {
  if (struct stat old{};
      lstat(path.c_str(), &old) == 0 && !S_ISREG(old.st_mode))
    return Invalid("cannot write {}: it is a directory, a link or a device",
                   path);
  std::unique_ptr<NewFile> self(new NewFile(path));
  const int descriptor = mkostemp(self->draft_.data(), O_CLOEXEC);
  if (descriptor >= 0) self->file_ = fdopen(descriptor, "w");
  if (self->file_ == nullptr) return self->Failure();
  return self;
}

NewFile::~NewFile() {
  if (file_ == nullptr) return;
  std::fclose(file_);
  unlink(draft_.c_str());
}

std::vector<std::string> NewFile::DraftsOf(const std::string& path) {
  const std::filesystem::path draft = path + kDraftMark;
  std::vector<std::string> drafts;
  std::error_code ignored;
  for (const auto& file :
       std::filesystem::directory_iterator(draft.parent_path(), ignored)) {
    if (file.path().filename().string().starts_with(draft.filename().string()))
      drafts.push_back(file.path());
  }
  return drafts;
}

absl::Status NewFile::Write(std::string_view text) {
  return std::fwrite(text.data(), 1, text.size(), file_) == text.size()
             ? absl::OkStatus()
             : Failure();
}

absl::Status NewFile::Commit() {
  if (std::fflush(file_) != 0 || fsync(fileno(file_)) != 0 ||
      std::rename(draft_.c_str(), path_.c_str()) != 0)
    return Failure();
  return absl::OkStatus();
}

absl::Status NewFile::Failure() const {
  const int error = errno;
  return absl::ErrnoToStatus(error, "cannot write " + path_);
}

}  // namespace postern::cli
