#pragma once

#include <absl/status/status.h>
#include <absl/status/statusor.h>
#include <fmt/core.h>
#include <fmt/format.h>

#include <string>
#include <string_view>
#include <utility>

#define RETURN_IF_ERROR(expression)                               \
  do {                                                            \
    if (absl::Status returned_ = (expression); !returned_.ok()) { \
      return returned_;                                           \
    }                                                             \
  } while (false)

#define POSTERN_JOIN_(a, b) a##b
#define POSTERN_JOIN(a, b) POSTERN_JOIN_(a, b)

// Declares or assigns `target` from a StatusOr, or returns its error.
#define ASSIGN_OR_RETURN(target, ...)                   \
  auto POSTERN_JOIN(result_, __LINE__) = (__VA_ARGS__); \
  if (!POSTERN_JOIN(result_, __LINE__).ok()) {          \
    return POSTERN_JOIN(result_, __LINE__).status();    \
  }                                                     \
  target = *std::move(POSTERN_JOIN(result_, __LINE__))

namespace postern {

// Refuses a caller's input. By convention the message reads "field: cause".
template <typename... Args>
absl::Status Invalid(fmt::format_string<Args...> format, Args&&... args) {
  return absl::InvalidArgumentError(
      fmt::format(format, std::forward<Args>(args)...));
}

inline std::string_view Message(const absl::Status& status) {
  return {status.message().data(), status.message().size()};
}

inline absl::Status StatusOf(const absl::Status& status) { return status; }

template <typename T>
absl::Status StatusOf(const absl::StatusOr<T>& result) {
  return result.status();
}

// Puts "context: " before an error's message. OK passes through.
inline absl::Status Annotate(std::string_view context,
                             const absl::Status& status) {
  if (status.ok()) return status;
  return {status.code(), fmt::format("{}: {}", context, Message(status))};
}

template <typename T>
absl::StatusOr<T> Annotate(std::string_view context, absl::StatusOr<T> result) {
  if (result.ok()) return result;
  return Annotate(context, result.status());
}

}  // namespace postern
