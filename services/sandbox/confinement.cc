#include "services/sandbox/confinement.h"

#include <fmt/core.h>
#include <seccomp.h>
#include <sys/resource.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <memory>

namespace postern::sandbox {
namespace {

// This covers one evaluation, the engines that are kept and the validator's.
constexpr rlimit kAddressSpace{512 << 20, 512 << 20};
constexpr rlimit kNone{0, 0};

absl::Status Failure(const char* step, int error) {
  return absl::InternalError(fmt::format("{}: {}", step, std::strerror(error)));
}

}  // namespace

absl::Status Confine() {
  // Dates are in UTC, for which no file has to be read.
  setenv("TZ", "UTC0", 1);
  tzset();
  if (setrlimit(RLIMIT_AS, &kAddressSpace) != 0 ||
      setrlimit(RLIMIT_CORE, &kNone) != 0)
    return Failure("setrlimit", errno);

  const std::unique_ptr<void, decltype(&seccomp_release)> filter(
      seccomp_init(SCMP_ACT_ERRNO(EPERM)), seccomp_release);
  if (filter == nullptr) return Failure("seccomp", ENOMEM);
  for (const int call :
       {SCMP_SYS(recvfrom), SCMP_SYS(sendto), SCMP_SYS(brk), SCMP_SYS(mmap),
        SCMP_SYS(mremap), SCMP_SYS(munmap), SCMP_SYS(clock_gettime),
        SCMP_SYS(gettimeofday), SCMP_SYS(setitimer), SCMP_SYS(getrandom),
        SCMP_SYS(exit_group)}) {
    if (const int error =
            seccomp_rule_add(filter.get(), SCMP_ACT_ALLOW, call, 0))
      return Failure("seccomp", -error);
  }
  const int error = seccomp_load(filter.get());
  return error == 0 ? absl::OkStatus() : Failure("seccomp", -error);
}

}  // namespace postern::sandbox
