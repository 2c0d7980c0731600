#include "libs/common/platform/process.h"

#include <sys/resource.h>

#include <clocale>
#include <csignal>

namespace postern {

void InitProcess() {
  std::signal(SIGPIPE, SIG_IGN);
  std::setlocale(LC_CTYPE, "C.UTF-8");
}

size_t RaiseFileLimit() {
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  const rlimit raised{files.rlim_max, files.rlim_max};
  return setrlimit(RLIMIT_NOFILE, &raised) == 0 ? files.rlim_max
                                                : files.rlim_cur;
}

}  // namespace postern
