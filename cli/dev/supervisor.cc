#include "cli/dev/supervisor.h"

#include <absl/time/clock.h>
#include <sys/wait.h>

#include <utility>

#include "cli/terminal.h"
#include "libs/common/platform/status.h"

namespace postern::cli {
namespace {

constexpr absl::Duration kPoll = absl::Milliseconds(25);
constexpr absl::Duration kWatchInterval = absl::Milliseconds(200);

// Long enough for PostgreSQL to recover from a crash.
constexpr absl::Duration kStartLimit = absl::Minutes(5);

// Longer than a service's default `shutdown_grace`.
constexpr absl::Duration kStopLimit = absl::Seconds(25);

// Keeps a child that fails at once from spinning.
constexpr absl::Duration kRestartInterval = absl::Seconds(1);

}  // namespace

absl::Status Supervisor::Child::Start() {
  started = absl::Now();
  ASSIGN_OR_RETURN(pid, Spawn(program));
  return absl::OkStatus();
}

std::optional<std::string> Supervisor::Child::Reap() {
  int status = 0;
  if (pid == 0 || waitpid(pid, &status, WNOHANG) == 0) return std::nullopt;
  pid = 0;
  return program.name + " " + DescribeExit(status);
}

void Supervisor::Child::Stop() {
  for (const int signal : {program.stop_signal, program.kill_signal, SIGKILL}) {
    if (pid == 0) return;
    kill(pid, signal);
    const absl::Time deadline = absl::Now() + kStopLimit;
    while (!Reap() && absl::Now() < deadline) absl::SleepFor(kPoll);
  }
}

Supervisor::~Supervisor() {
  for (; !children_.empty(); children_.pop_back()) children_.back().Stop();
}

absl::Status Supervisor::Start(Program program,
                               const std::function<absl::Status()>& ready) {
  Child& child = children_.emplace_back(Child{std::move(program)});
  RETURN_IF_ERROR(child.Start());
  while (!stop_.Wait(kPoll)) {
    if (const auto ending = child.Reap()) {
      const std::string& log = child.program.log;
      return absl::UnavailableError(
          fmt::format("{} before it was ready; see {}", *ending,
                      log.empty() ? "its log above" : log));
    }
    const absl::Status status = ready();
    if (status.ok()) return absl::OkStatus();
    if (absl::Now() > child.started + kStartLimit) {
      return Annotate(child.program.name + " is still not ready", status);
    }
  }
  return absl::CancelledError("stopped before it was ready");
}

void Supervisor::Run() {
  while (!stop_.Wait(kWatchInterval)) {
    for (Child& child : children_) {
      if (const auto ending = child.Reap()) Say(*ending + "; restarting it.");
      if (child.pid != 0 || absl::Now() < child.started + kRestartInterval) {
        continue;
      }
      if (const absl::Status status = child.Start(); !status.ok()) {
        Say(Message(status));
      }
    }
  }
}

}  // namespace postern::cli
