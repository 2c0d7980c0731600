#pragma once

#include <absl/status/statusor.h>

#include <string>
#include <string_view>

#include "libs/common/domain/wire/request.h"

namespace postern::kinds::email {

// Whether `text` is a bare address that can stand in a command or a header.
bool IsAddress(std::string_view text);

struct Mail {
  std::string to;
  // Its headers and body, in ASCII. They are the same on every attempt.
  std::string text;
};

// Words a notice. Any other event, such as a test, is told to `from` itself.
// OUT_OF_RANGE if the notice's recipient is no address.
absl::StatusOr<Mail> WriteMail(std::string_view from,
                               const wire::Webhook& webhook);

}  // namespace postern::kinds::email
