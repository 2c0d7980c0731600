#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <initializer_list>
#include <string>
#include <string_view>

#include "libs/common/domain/kinds/aws/service.h"
#include "libs/common/domain/kinds/outcome.h"

namespace postern::kinds::aws {
namespace {

constexpr size_t kCodeBytes = 100;

bool HasAny(std::string_view text,
            std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts, [&](std::string_view part) {
    return text.find(part) != std::string_view::npos;
  });
}

// The first error code in an answer, which may be XML or JSON and may have been
// cut short. A JSON code can have a namespace before a `#`.
std::string_view CodeIn(std::string_view body) {
  for (const std::string_view label :
       {"<Code>", "\"__type\"", "\"ErrorCode\""}) {
    const size_t at = body.find(label);
    if (at == std::string_view::npos) continue;
    std::string_view code = body.substr(at + label.size());
    code.remove_prefix(std::min(code.find_first_not_of(": \""), code.size()));
    code = code.substr(0, code.find_first_of("<\""));
    code.remove_prefix(code.rfind('#') + 1);
    if (code.size() <= kCodeBytes &&
        std::ranges::all_of(code, absl::ascii_isgraph))
      return code;
  }
  return "";
}

std::string_view AdviceOn(std::string_view code) {
  if (HasAny(code, {"SignatureDoesNotMatch", "InvalidSignature"}))
    return "; check aws.secret_access_key and aws.region";
  if (HasAny(code, {"InvalidClientTokenId", "InvalidAccessKeyId",
                    "UnrecognizedClient"}))
    return "; check aws.access_key_id";
  if (HasAny(code, {"AccessDenied", "AuthorizationError"}))
    return "; check what aws.access_key_id is allowed to do";
  if (HasAny(code, {"AuthorizationHeaderMalformed", "PermanentRedirect"}))
    return "; check aws.region";
  return "";
}

// A queue can have a lower limit than the service, and tells of it only in
// words.
bool IsTooLarge(int status_code, std::string_view body) {
  return status_code == 413 ||
         (status_code == 400 &&
          HasAny(body, {"EntityTooLarge", "must be shorter than",
                        "Message too long", "is over the limit"}));
}

}  // namespace

policy::Attempt InterpretAnswer(const internal::v1::Outcome& outcome,
                                absl::Time now, std::string_view proof) {
  policy::Attempt attempt = Interpret(outcome, now);
  const std::string_view body = attempt.response;
  if (attempt.status_code == 0 ||
      (attempt.error.empty() && HasAny(body, {proof})))
    return attempt;

  const std::string_view code = CodeIn(body);
  attempt.throttled = HasAny(code, {"Throttl", "SlowDown", "RequestLimit"});
  const bool too_large = IsTooLarge(attempt.status_code, body);
  attempt.unfit =
      too_large || HasAny(code, {"InvalidMessageContents", "MalformedDetail"});
  std::string cause(code);
  if (too_large) {
    cause += code.empty() ? "it is too large" : "; it is too large";
  } else if (attempt.error.empty() && code.empty()) {
    cause = fmt::format("the answer has no {}", proof);
  }
  attempt.error = fmt::format("HTTP {}{}{}{}", attempt.status_code,
                              cause.empty() ? "" : ": ", cause, AdviceOn(code));
  return attempt;
}

}  // namespace postern::kinds::aws
