#include "libs/common/platform/sandbox/child.h"

#include <absl/strings/numbers.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <string>

#include "libs/common/platform/metrics/metrics.h"
#include "libs/common/platform/status.h"

namespace postern::sandbox {
namespace {

// The child's own timer ends it long before, unless it gets no CPU at all.
constexpr timeval kLongestSilence{.tv_sec = 20};
constexpr int kLowPriority = 10;

prometheus::Counter& Starts() {
  return metrics::Counter("postern_sandbox_starts_total",
                          "Sandbox processes that were started.", {});
}

// Ordinary code takes a tenth of this. The last frame is the one that it works
// on.
absl::Duration Allowance(const Frames& request) {
  return absl::Milliseconds(2) +
         absl::Nanoseconds(200) * std::ssize(request.back());
}

// Returns an errno.
int Spawn(std::string path, int socket, pid_t& pid) {
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, socket, STDIN_FILENO);
  posix_spawn_file_actions_addclosefrom_np(&files, STDIN_FILENO + 1);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);

  const std::array<char*, 2> arguments{path.data(), nullptr};
  const std::array<char*, 1> environment{nullptr};
  const int error = posix_spawn(&pid, path.c_str(), &files, &attributes,
                                arguments.data(), environment.data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  return error;
}

}  // namespace

Child::Child(bool low_priority) : low_priority_(low_priority) { Starts(); }

absl::StatusOr<Frames> Child::Call(const Frames& request) {
  // A child may have died for reasons of its own, so a new one gets a second
  // try.
  for (int tries = 0; tries < 2; ++tries) {
    if (pid_ < 0) RETURN_IF_ERROR(Start());
    std::optional<Frames> reply =
        WriteFrames(socket_, request) ? ReadFrames(socket_) : std::nullopt;
    int64_t micros = 0;
    if (reply && reply->size() >= 2 &&
        absl::SimpleAtoi(reply->at(1), &micros)) {
      excess_ += absl::Microseconds(micros) - Allowance(request);
      if (reply->front() != kOk) return Invalid("{}", reply->back());
      reply->erase(reply->begin(), reply->begin() + 2);
      return *std::move(reply);
    }
    if (Kill() == SIGPROF) {
      excess_ += kCpuLimit;
      return Invalid("{}", OutOfTime());
    }
  }
  excess_ += kCpuLimit;
  return Invalid("it made the sandbox stop");
}

absl::Status Child::Start() {
  const std::filesystem::path program =
      std::filesystem::read_symlink("/proc/self/exe").parent_path() /
      "postern-sandbox";
  const auto failure = [&](std::string_view cause) {
    return absl::UnavailableError(
        fmt::format("cannot start {}: {}", program.filename().string(), cause));
  };
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    return failure(std::strerror(errno));
  socket_ = ends[0];
  for (const int option : {SO_RCVTIMEO, SO_SNDTIMEO})
    setsockopt(socket_, SOL_SOCKET, option, &kLongestSilence,
               sizeof kLongestSilence);
  const int error = Spawn(program, ends[1], pid_);
  close(ends[1]);
  if (error != 0) {
    pid_ = -1;
    Kill();
    return failure(std::strerror(error));
  }
  Starts().Increment();
  if (low_priority_) setpriority(PRIO_PROCESS, pid_, kLowPriority);

  // It speaks first, once it has confined itself.
  const Frames greeting =
      ReadFrames(socket_).value_or(Frames{"it said nothing"});
  if (greeting == Frames{std::string(kOk)}) return absl::OkStatus();
  Kill();
  return failure(greeting.empty() ? "" : greeting.back());
}

int Child::Kill() {
  int status = 0;
  if (pid_ > 0) {
    kill(pid_, SIGKILL);
    waitpid(std::exchange(pid_, -1), &status, 0);
  }
  if (socket_ >= 0) close(std::exchange(socket_, -1));
  return WIFSIGNALED(status) ? WTERMSIG(status) : 0;
}

}  // namespace postern::sandbox
