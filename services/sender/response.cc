#include "services/sender/response.h"

#include <absl/strings/match.h>

#include <algorithm>
#include <array>
#include <utility>

#include "libs/common/platform/text.h"

namespace postern::sender {
namespace {

constexpr size_t kMaxKeptBody = 4 << 10;
constexpr size_t kMaxKeptHeaders = 1 << 10;
constexpr size_t kMaxRetryAfter = 128;

// More than is kept, because only a response that is read to its end leaves
// the connection fit for the next request.
constexpr size_t kMaxRead = 64 << 10;

// These would add to the size of every delivery's row, and tell nobody
// anything.
constexpr auto kDullHeaders =
    std::to_array<std::string_view>({"connection", "content-length", "date",
                                     "keep-alive", "transfer-encoding"});

bool IsNamed(std::string_view name, std::string_view wanted) {
  return absl::EqualsIgnoreCase(ToAbsl(name), ToAbsl(wanted));
}

}  // namespace

bool Response::AddHeaderLine(int status, std::string_view line) {
  bytes_read_ += line.size();
  if (status >= 200 && status_ == 0) {
    if (line == "\r\n" || line == "\n") {
      status_ = status;
    } else {
      KeepHeader(line);
    }
  }
  return !too_long();
}

void Response::KeepHeader(std::string_view line) {
  const size_t colon = line.find(':');
  if (colon == std::string_view::npos || line.starts_with("HTTP/")) return;
  const std::string_view name = line.substr(0, colon);
  std::string_view value = Trim(line.substr(colon + 1));
  if (IsNamed(name, "retry-after"))
    retry_after_ = value.substr(0, kMaxRetryAfter);
  if (keep_ == Keep::kNothing ||
      std::ranges::any_of(kDullHeaders, [&](std::string_view dull) {
        return IsNamed(name, dull);
      }))
    return;
  if (IsNamed(name, "set-cookie") || IsNamed(name, "authorization"))
    value = "[masked]";
  if (headers_.size() + name.size() + value.size() + 3 <= kMaxKeptHeaders)
    headers_.append(name).append(": ").append(value).append("\n");
}

bool Response::AddBody(std::string_view bytes) {
  bytes_read_ += bytes.size();
  if (keep_ == Keep::kAll) body_ += bytes;
  if (keep_ == Keep::kStart)
    body_ += bytes.substr(0, kMaxKeptBody - body_.size());
  return !too_long();
}

bool Response::too_long() const { return bytes_read_ > kMaxRead; }

Outcome Response::TakeOutcome() {
  Outcome outcome;
  outcome.set_kind(Outcome::ANSWERED);
  outcome.set_status_code(status_);
  if (!body_.empty()) outcome.set_response(std::move(body_));
  if (!headers_.empty()) outcome.set_response_headers(std::move(headers_));
  if (!retry_after_.empty()) outcome.set_retry_after(std::move(retry_after_));
  return outcome;
}

}  // namespace postern::sender
