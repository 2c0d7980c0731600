#include "cli/dev/postgres.h"

#include <absl/strings/numbers.h>
#include <absl/time/clock.h>
#include <absl/time/time.h>
#include <fcntl.h>
#include <pwd.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>

#include "libs/common/platform/file.h"
#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"

namespace postern::cli {
namespace {

namespace fs = std::filesystem;

constexpr const char* kVersionsDirectory = "/usr/lib/postgresql";

// A cluster runs only under the major version that made it.
absl::StatusOr<fs::path> FindPrograms(const fs::path& cluster) {
  if (const auto version = ReadTextFile(cluster / "PG_VERSION", 1024);
      version.ok()) {
    return fs::path(kVersionsDirectory) / Trim(*version) / "bin";
  }
  int newest = 0;
  std::error_code error;
  for (const fs::directory_entry& entry :
       fs::directory_iterator(kVersionsDirectory, error)) {
    int version = 0;
    if (absl::SimpleAtoi(entry.path().filename().string(), &version) &&
        fs::exists(entry.path() / "bin/initdb", error)) {
      newest = std::max(newest, version);
    }
  }
  if (newest == 0) {
    return absl::NotFoundError(
        fmt::format("there is no PostgreSQL server in {}; install the package "
                    "postgresql, or pass --postgres-bin or --database-url",
                    kVersionsDirectory));
  }
  return fs::path(kVersionsDirectory) / std::to_string(newest) / "bin";
}

absl::StatusOr<std::optional<Account>> FindAccount() {
  if (geteuid() != 0) return std::nullopt;
  const passwd* user = getpwnam("postgres");
  if (user == nullptr) {
    return absl::NotFoundError(
        "PostgreSQL cannot run as root, and there is no user postgres; run "
        "`postern dev` as another user");
  }
  return Account{user->pw_uid, user->pw_gid};
}

// Every PostgreSQL process inherits the descriptor, and the lock with it. So
// this waits for those of a run that was killed to finish exiting.
absl::StatusOr<Descriptor> LockDirectory(const fs::path& path) {
  Descriptor directory(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!directory.valid()) {
    return absl::ErrnoToStatus(errno, "cannot open " + path.string());
  }
  const absl::Time deadline = absl::Now() + absl::Seconds(30);
  while (flock(directory.get(), LOCK_EX | LOCK_NB) != 0) {
    if (absl::Now() > deadline) {
      return absl::UnavailableError(fmt::format(
          "an earlier PostgreSQL still runs in {}; stop it", path.string()));
    }
    absl::SleepFor(absl::Milliseconds(25));
  }
  return directory;
}

}  // namespace

absl::StatusOr<PrivatePostgres> PrivatePostgres::Open(
    const DataDir& data, const std::optional<std::string>& programs) {
  const fs::path cluster = data.path() / "postgres";
  PrivatePostgres postgres;
  postgres.log_ = data.path() / "postgres.log";
  postgres.password_ = data.Secret("POSTGRES_PASSWORD");
  ASSIGN_OR_RETURN(postgres.account_, FindAccount());
  ASSIGN_OR_RETURN(postgres.programs_,
                   programs ? fs::absolute(*programs) : FindPrograms(cluster));
  if (!fs::exists(cluster)) RETURN_IF_ERROR(postgres.Create(cluster));
  ASSIGN_OR_RETURN(postgres.directory_, LockDirectory(cluster));
  return postgres;
}

Program PrivatePostgres::Tool(const std::string& name,
                              const Descriptor& directory) const {
  return {.name = name,
          .command = {programs_ / name, "-D", std::string(kSharedDirectory)},
          .account = account_,
          .log = log_,
          .directory = directory.get(),
          .stop_signal = SIGINT,
          .kill_signal = SIGQUIT};
}

// Builds the cluster under a temporary name and renames it at the end, so that
// an interrupted run leaves no half-made cluster.
absl::Status PrivatePostgres::Create(const fs::path& path) const {
  const std::string draft = path.string() + ".new";
  if (fs::exists(draft)) {
    RETURN_IF_ERROR(LockDirectory(draft).status());
    std::error_code reported_by_mkdir;
    fs::remove_all(draft, reported_by_mkdir);
  }
  if (mkdir(draft.c_str(), 0700) != 0 ||
      (account_ &&
       chown(draft.c_str(), account_->user, account_->group) != 0)) {
    return absl::ErrnoToStatus(errno, "cannot make " + draft);
  }
  ASSIGN_OR_RETURN(const Descriptor directory, LockDirectory(draft));

  Program initdb = Tool("initdb", directory);
  initdb.input = password_;
  initdb.command.insert(
      initdb.command.end(),
      {"--username=postgres", "--pwfile=/dev/stdin", "--auth=scram-sha-256",
       "--encoding=UTF8", "--no-locale", "--no-instructions"});
  ASSIGN_OR_RETURN(const pid_t pid, Spawn(initdb));
  int status = 0;
  if (waitpid(pid, &status, 0) != pid || status != 0) {
    return absl::UnavailableError(
        fmt::format("initdb {}; see {}", DescribeExit(status), log_.string()));
  }
  if (std::rename(draft.c_str(), path.c_str()) != 0) {
    return absl::ErrnoToStatus(errno, "cannot make " + path.string());
  }
  return absl::OkStatus();
}

Program PrivatePostgres::Server(int port) const {
  Program server = Tool("postgres", directory_);
  server.command.insert(
      server.command.end(),
      {fmt::format("--port={}", port), "--listen_addresses=127.0.0.1",
       "--unix_socket_directories=", "--shared_buffers=256MB"});
  return server;
}

std::string PrivatePostgres::Url(int port) const {
  return fmt::format("postgresql://postgres:{}@127.0.0.1:{}/postgres",
                     password_, port);
}

}  // namespace postern::cli
