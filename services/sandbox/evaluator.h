#pragma once

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include <cstddef>
#include <map>
#include <memory>
#include <span>
#include <string>

#include "libs/common/platform/sandbox/frames.h"
#include "services/sandbox/engine.h"

namespace postern::sandbox {

// Answers the requests that libs/common/domain/scripts makes:
//
//   compile CODE
//   transform KEY CODE TYPE URL PAYLOAD
//   check_schema SCHEMA
//   validate SCHEMA PAYLOAD
//
// Two transformations share an engine only if they have the same code and the
// same key, and that is not empty.
class Evaluator {
 public:
  Frames Answer(const Frames& request);

 private:
  using Arguments = std::span<const std::string>;

  absl::StatusOr<Frames> Evaluate(const Frames& request);
  absl::StatusOr<Frames> Transform(Arguments arguments);
  absl::StatusOr<Frames> CallValidator(const char* function,
                                       Arguments arguments);
  // Starts the clock of the user's code.
  void Begin(absl::Duration limit);

  absl::Duration began_;
  // By key and code.
  std::map<std::string, std::unique_ptr<Engine>> kept_;
  size_t kept_bytes_ = 0;
  std::unique_ptr<Engine> validator_;
};

}  // namespace postern::sandbox
