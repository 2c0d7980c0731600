#include "cli/dev/child.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <fmt/format.h>
#include <grp.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>

#include "cli/descriptor.h"

namespace postern::cli {
namespace {

constexpr int kDirectoryFd = 3;
constexpr int kCannotExecute = 127;

std::vector<char*> Pointers(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (std::string& text : strings) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

// Runs between fork and exec, so it must not allocate or lock.
bool Isolate(const Program& program, int input, int output, pid_t parent) {
  if (setsid() < 0 || chdir("/") != 0 || dup2(input, STDIN_FILENO) < 0 ||
      dup2(output, STDOUT_FILENO) < 0 || dup2(output, STDERR_FILENO) < 0) {
    return false;
  }
  const bool shares = program.directory >= 0;
  if (shares && (dup2(program.directory, kDirectoryFd) < 0 ||
                 fcntl(kDirectoryFd, F_SETFD, 0) != 0)) {
    return false;
  }
  closefrom(shares ? kDirectoryFd + 1 : kDirectoryFd);

  if (program.account &&
      (setgroups(0, nullptr) != 0 || setgid(program.account->group) != 0 ||
       setuid(program.account->user) != 0)) {
    return false;
  }
  // A shell's `&` leaves these ignored.
  std::signal(SIGINT, SIG_DFL);
  std::signal(SIGQUIT, SIG_DFL);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  // This comes after setuid, which clears the parent-death signal. The parent
  // is then checked, since it may have died before the signal was set.
  return prctl(PR_SET_PDEATHSIG, program.kill_signal) == 0 &&
         getppid() == parent;
}

}  // namespace

absl::StatusOr<pid_t> Spawn(const Program& program) {
  const auto failure = [&] {
    return absl::ErrnoToStatus(errno, "cannot run " + program.command.front());
  };
  if (access(program.command.front().c_str(), X_OK) != 0) return failure();

  const Descriptor input(memfd_create("input", MFD_CLOEXEC));
  const Descriptor output(program.log.empty()
                              ? fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0)
                              : open(program.log.c_str(),
                                     O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC,
                                     0600));
  if (!output.valid() ||
      pwrite(input.get(), program.input.data(), program.input.size(), 0) < 0) {
    return failure();
  }

  std::vector<std::string> words = program.command;
  std::vector<std::string> variables;
  variables.reserve(program.environment.size());
  for (const auto& [name, value] : program.environment) {
    variables.push_back(name + "=" + value);
  }
  const std::vector<char*> argv = Pointers(words);
  const std::vector<char*> envp = Pointers(variables);

  const pid_t parent = getpid();
  const pid_t pid = fork();
  if (pid < 0) return failure();
  if (pid > 0) return pid;
  if (Isolate(program, input.get(), output.get(), parent)) {
    execve(argv.front(), argv.data(), envp.data());
  }
  _exit(kCannotExecute);
}

std::string DescribeExit(int wait_status) {
  if (WIFSIGNALED(wait_status)) {
    return fmt::format("was killed by signal {}", WTERMSIG(wait_status));
  }
  if (WEXITSTATUS(wait_status) == kCannotExecute) return "could not be started";
  return fmt::format("exited with status {}", WEXITSTATUS(wait_status));
}

}  // namespace postern::cli
