#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <optional>
#include <string>

#include "libs/common/platform/sandbox/frames.h"
#include "libs/common/platform/status.h"
#include "services/sandbox/confinement.h"
#include "services/sandbox/evaluator.h"

// Runs customers' code for the service that started it, until that one closes
// its end of the socket.
int main(int argc, char** /*argv*/) {
  using namespace postern::sandbox;
  if (argc > 1) {
    std::puts("postern-sandbox " POSTERN_VERSION);
    return EXIT_SUCCESS;
  }
  if (const absl::Status confined = Confine(); !confined.ok()) {
    WriteFrames(STDIN_FILENO, {std::string(postern::Message(confined))});
    return EXIT_FAILURE;
  }
  Evaluator evaluator;
  for (Frames reply{std::string(kOk)}; WriteFrames(STDIN_FILENO, reply);) {
    const std::optional<Frames> request = ReadFrames(STDIN_FILENO);
    if (!request) break;
    reply = evaluator.Answer(*request);
  }
  std::_Exit(EXIT_SUCCESS);
}
