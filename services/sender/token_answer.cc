#include "services/sender/token_answer.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <string_view>
#include <vector>

#include "libs/common/platform/json/json.h"

namespace postern::sender {
namespace {

constexpr size_t kMaxTokenBytes = 16 << 10;
constexpr double kDefaultLifeSeconds = 3'600;
constexpr double kLongestLifeSeconds = 86'400;

constexpr auto kErrorCodes = std::to_array<std::string_view>(
    {"access_denied", "invalid_client", "invalid_grant", "invalid_request",
     "invalid_scope", "invalid_target", "unauthorized_client",
     "unsupported_grant_type"});

struct Fields {
  std::string access_token;
  std::string token_type;
  std::string expires_in;
  std::string error;
};

Fields ReadFields(const std::string& body) {
  if (!json::CheckObject(body).ok()) return {};
  const std::array<std::string, 4> pointers{"/access_token", "/token_type",
                                            "/expires_in", "/error"};
  const std::vector<std::string_view> values = json::Find(body, pointers);
  const auto text = [&](size_t i) {
    return values[i].starts_with('"') ? json::Unquote(values[i]) : "";
  };
  // Some servers give the number as a string.
  return {text(0), text(1), text(2).empty() ? std::string(values[2]) : text(2),
          text(3)};
}

Outcome TokenFailure(Outcome::Kind kind, std::string_view cause) {
  return Failure(kind, fmt::format("oauth2 token server: {}", cause));
}

Outcome TokenRefusal(const Outcome& answer, const std::string& code,
                     bool sent_assertion) {
  std::string cause = fmt::format("HTTP {}", answer.status_code());
  if (std::ranges::count(kErrorCodes, code) > 0) cause += ": " + code;
  if (code == "invalid_scope") {
    cause += "; check oauth2.scopes";
  } else if (answer.status_code() == 401 || code == "invalid_client") {
    cause += "; check oauth2.client_id and oauth2.";
    cause += sent_assertion ? "private_key" : "client_secret";
  }
  Outcome failure = TokenFailure(Outcome::UNANSWERED, cause);
  failure.set_throttled(answer.status_code() == 429);
  failure.set_retry_after(answer.retry_after());
  return failure;
}

}  // namespace

std::variant<Token, Outcome> ReadTokenAnswer(const Outcome& answer,
                                             bool sent_assertion) {
  if (answer.kind() != Outcome::ANSWERED)
    return TokenFailure(answer.kind(), answer.error());
  const Fields fields = ReadFields(answer.response());
  if (answer.status_code() / 100 != 2)
    return TokenRefusal(answer, fields.error, sent_assertion);

  const std::string& token = fields.access_token;
  if (token.empty() || token.size() > kMaxTokenBytes ||
      !std::ranges::all_of(token, absl::ascii_isgraph))
    return TokenFailure(
        Outcome::UNANSWERED,
        "its answer has no access_token that a header can hold");
  if (!fields.token_type.empty() &&
      !absl::EqualsIgnoreCase(fields.token_type, "bearer"))
    return TokenFailure(Outcome::UNANSWERED, "its token_type is not Bearer");

  double seconds = 0;
  if (!absl::SimpleAtod(fields.expires_in, &seconds) || !(seconds > 0))
    seconds = kDefaultLifeSeconds;
  const std::chrono::duration<double> life(
      std::min(seconds, kLongestLifeSeconds));
  return Token{token, std::chrono::duration_cast<Clock::duration>(life)};
}

}  // namespace postern::sender
