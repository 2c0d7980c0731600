#include "cli/dev/data_dir.h"

#include <absl/strings/escaping.h>
#include <fcntl.h>
#include <sys/stat.h>

#include <cerrno>
#include <utility>

#include "libs/common/domain/audit/format.h"
#include "libs/common/platform/crypto/hash.h"
#include "libs/common/platform/crypto/keyring.h"
#include "libs/common/platform/status.h"

namespace postern::cli {
namespace {

namespace fs = std::filesystem;

// A directory that holds other things keeps its mode, since what is written
// into it is private in any case.
absl::Status Prepare(const fs::path& path) {
  std::error_code error;
  fs::create_directories(path, error);
  struct stat status{};
  if (error || stat(path.c_str(), &status) != 0) {
    return absl::ErrnoToStatus(error ? error.value() : errno,
                               "cannot make " + path.string());
  }
  if (status.st_uid == geteuid() && fs::is_empty(path, error) &&
      chmod(path.c_str(), 0700) == 0) {
    return absl::OkStatus();
  }
  if (status.st_uid != geteuid() || (status.st_mode & S_IWOTH) != 0) {
    return Invalid("another user can write to {}; pass another --data-dir",
                   path.string());
  }
  if (fs::exists(path / "dev.lock", error)) return absl::OkStatus();
  for (const char* name : {"env", "secrets", "postgres", "postgres.new"}) {
    if (fs::exists(path / name, error)) {
      return Invalid(
          "{} was not made by `postern dev`; pass an empty --data-dir",
          (path / name).string());
    }
  }
  return absl::OkStatus();
}

// A POSIX lock, because it ends with its process and can name its holder.
absl::StatusOr<Descriptor> Lock(const fs::path& path) {
  Descriptor file(
      open((path / "dev.lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  struct flock lock{.l_type = F_WRLCK, .l_whence = SEEK_SET};
  if (file.valid() && fcntl(file.get(), F_SETLK, &lock) == 0) return file;
  if (!file.valid() || fcntl(file.get(), F_GETLK, &lock) != 0) {
    return absl::ErrnoToStatus(errno, "cannot lock " + path.string());
  }
  return absl::FailedPreconditionError(
      fmt::format("`postern dev` is already running in {} as process {}; stop "
                  "it, or pass another --data-dir and --random-ports",
                  path.string(), lock.l_pid));
}

absl::StatusOr<Variables> LoadSecrets(const fs::path& file) {
  ASSIGN_OR_RETURN(Variables secrets, ReadEnvFile(file));
  if (!secrets.empty()) return secrets;
  if (fs::exists(file.parent_path() / "postgres")) {
    return absl::DataLossError(fmt::format(
        "{} is missing, and the database cannot be read without it; restore "
        "it, or delete the directory to start afresh",
        file.string()));
  }
  secrets["POSTERN_MASTER_KEY"] = crypto::Keyring::GenerateKey();
  secrets["POSTERN_AUDIT_SIGNING_KEY"] = audit::Keys::Generate();
  for (const char* name :
       {"POSTERN_RELAY_TOKEN", "POSTERN_SENDER_TOKEN", "POSTGRES_PASSWORD"}) {
    secrets[name] = absl::BytesToHexString(crypto::RandomBytes(24));
  }
  RETURN_IF_ERROR(WriteEnvFile(file, secrets));
  return secrets;
}

}  // namespace

absl::StatusOr<std::unique_ptr<DataDir>> DataDir::Open(const fs::path& path) {
  RETURN_IF_ERROR(Prepare(path));
  ASSIGN_OR_RETURN(Descriptor lock, Lock(path));
  unlink((path / "env").c_str());  // A run that was killed leaves it behind.
  ASSIGN_OR_RETURN(Variables secrets, LoadSecrets(path / "secrets"));
  return std::unique_ptr<DataDir>(
      new DataDir(path, std::move(lock), std::move(secrets)));
}

DataDir::DataDir(fs::path path, Descriptor lock, Variables secrets)
    : path_(std::move(path)),
      lock_(std::move(lock)),
      secrets_(std::move(secrets)) {}

DataDir::~DataDir() { unlink((path_ / "env").c_str()); }

std::string DataDir::Secret(const std::string& name) const {
  return secrets_.contains(name) ? secrets_.at(name) : "";
}

absl::Status DataDir::KeepSecret(const std::string& name,
                                 const std::string& value) {
  secrets_[name] = value;
  return WriteEnvFile(path_ / "secrets", secrets_);
}

absl::Status DataDir::Publish(const Variables& variables) const {
  return WriteEnvFile(path_ / "env", variables);
}

}  // namespace postern::cli
