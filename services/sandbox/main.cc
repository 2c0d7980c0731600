#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <optional>
#include <string>

#include "libs/common/platform/sandbox/frames.h"
#include "libs/common/platform/status.h"
#include "services/sandbox/confinement.h"
#include "services/sandbox/evaluator.h"

namespace postern::sandbox {
namespace {

// Runs customers' code for the service that started it, until that one closes
// its end of the socket.
int Serve() {
  if (const absl::Status confined = Confine(); !confined.ok()) {
    WriteFrames(STDIN_FILENO, {std::string(Message(confined))});
    return EXIT_FAILURE;
  }
  Evaluator evaluator;
  for (Frames reply{std::string(kOk)}; WriteFrames(STDIN_FILENO, reply);) {
    const std::optional<Frames> request = ReadFrames(STDIN_FILENO);
    if (!request) break;
    reply = evaluator.Answer(*request);
  }
  return EXIT_SUCCESS;
}

}  // namespace
}  // namespace postern::sandbox

int main(int argc, char** /*argv*/) {
  if (argc == 1) return postern::sandbox::Serve();
  std::puts("postern-sandbox " POSTERN_VERSION);
  return EXIT_SUCCESS;
}
