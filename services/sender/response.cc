#include "services/sender/response.h"

#include <absl/strings/match.h>

#include <utility>

#include "libs/common/platform/text.h"

namespace postern::sender {
namespace {

constexpr size_t kMaxKeptBody = 4 << 10;
constexpr size_t kMaxRetryAfter = 128;

// More than is kept, because only a response that is read to its end leaves
// the connection fit for the next request.
constexpr size_t kMaxRead = 64 << 10;

}  // namespace

bool Response::AddHeaderLine(int status, std::string_view line) {
  constexpr std::string_view kRetryAfter = "retry-after:";
  bytes_read_ += line.size();
  if (status >= 200 && status_ == 0) {
    if (line == "\r\n" || line == "\n") {
      status_ = status;
    } else if (absl::StartsWithIgnoreCase(ToAbsl(line), ToAbsl(kRetryAfter))) {
      retry_after_ =
          Trim(line.substr(kRetryAfter.size())).substr(0, kMaxRetryAfter);
    }
  }
  return !too_long();
}

bool Response::AddBody(std::string_view bytes) {
  bytes_read_ += bytes.size();
  if (keep_body_) body_ += bytes.substr(0, kMaxKeptBody - body_.size());
  return !too_long();
}

bool Response::too_long() const { return bytes_read_ > kMaxRead; }

Outcome Response::TakeOutcome() {
  Outcome outcome;
  outcome.set_kind(Outcome::ANSWERED);
  outcome.set_status_code(status_);
  if (!body_.empty()) outcome.set_response(std::move(body_));
  if (!retry_after_.empty()) outcome.set_retry_after(std::move(retry_after_));
  return outcome;
}

}  // namespace postern::sender
