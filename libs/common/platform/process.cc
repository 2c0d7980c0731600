#include "libs/common/platform/process.h"

#include <clocale>
#include <csignal>

namespace postern {

void InitProcess() {
  std::signal(SIGPIPE, SIG_IGN);
  std::setlocale(LC_CTYPE, "C.UTF-8");
}

}  // namespace postern
