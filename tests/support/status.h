#pragma once

#include <absl/status/status.h>
#include <absl/status/statusor.h>
#include <gmock/gmock.h>

#include <stdexcept>
#include <string>
#include <utility>

#include "libs/common/platform/status.h"

namespace postern {

// Ends the test with the error, if there is one.
inline void Must(const absl::Status& status) {
  if (!status.ok()) throw std::runtime_error(status.ToString());
}

template <typename T>
T Must(absl::StatusOr<T> result) {
  Must(result.status());
  return *std::move(result);
}

// Matches a Status or StatusOr with this code and these words in its message.
MATCHER_P2(FailsWith, code, words, "") {
  const absl::Status status = StatusOf(arg);
  *result_listener << status.ToString();
  return status.code() == code &&
         std::string(status.message()).find(words) != std::string::npos;
}

inline auto IsRefused(const std::string& words) {
  return FailsWith(absl::StatusCode::kInvalidArgument, words);
}

}  // namespace postern
