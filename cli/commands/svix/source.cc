#include "cli/commands/svix/source.h"

#include <absl/strings/ascii.h>
#include <absl/time/clock.h>

#include <algorithm>
#include <utility>

#include "cli/terminal.h"
#include "libs/common/domain/svix/json.h"
#include "libs/common/platform/text.h"

namespace postern::cli {
namespace {

constexpr size_t kMostAnswerBytes = 64 << 20;
constexpr int kMostFailures = 3;
constexpr int kMostWaits = 20;
constexpr absl::Duration kLongestWait = absl::Minutes(5);

size_t Collect(const char* bytes, size_t /*one*/, size_t count,
               std::string* body) {
  if (body->size() > kMostAnswerBytes) return 0;
  body->append(bytes, count);
  return count;
}

absl::StatusCode CodeOf(int64_t status) {
  if (status == 403) return absl::StatusCode::kPermissionDenied;
  return status == 404 ? absl::StatusCode::kNotFound
                       : absl::StatusCode::kUnavailable;
}

}  // namespace

absl::StatusOr<SvixSource> SvixSource::Open(std::string_view url,
                                            const std::string& token) {
  url = Trim(url);
  if (!url.starts_with("https://") && !url.starts_with("http://"))
    return Invalid("--url: must begin https:// or http://");
  if (!std::ranges::all_of(token, absl::ascii_isgraph))
    return Invalid("--token: has a space, or a character that is not ASCII");
  for (const std::string_view suffix : {"/", "/api/v1"}) {
    if (url.ends_with(suffix)) url.remove_suffix(suffix.size());
  }
  SvixSource source;
  source.base_ = std::string(url) + "/api/v1";
  CURL* const curl = source.curl_.get();
  curl_easy_setopt(curl, CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
  curl_easy_setopt(curl, CURLOPT_XOAUTH2_BEARER, token.c_str());
  curl_easy_setopt(curl, CURLOPT_USERAGENT, "Postern");
  curl_easy_setopt(curl, CURLOPT_TIMEOUT, 60L);
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, Collect);
  return source;
}

absl::StatusOr<std::string> SvixSource::Get(const std::string& target) {
  absl::StatusOr<Answer> answer = GetOnce(target);
  for (int failures = 0, waits = 0;; answer = GetOnce(target)) {
    if (answer.ok() && answer->status == 429 && ++waits <= kMostWaits) {
      const absl::Duration wait = std::min(
          absl::Seconds(answer->retry_after > 0 ? answer->retry_after : waits),
          kLongestWait);
      Say(fmt::format("Svix limits the rate; waiting for {}",
                      absl::FormatDuration(wait)));
      absl::SleepFor(wait);
    } else if ((!answer.ok() || answer->status >= 500) &&
               ++failures <= kMostFailures) {
      absl::SleepFor(absl::Milliseconds(100) * (1 << failures));
    } else {
      break;
    }
  }
  const std::string request = fmt::format("GET {}{}", base_, target);
  RETURN_IF_ERROR(Annotate(request, answer.status()));
  if (answer->status == 200) return std::move(answer->body);
  return absl::Status(
      CodeOf(answer->status),
      fmt::format("{}: HTTP {}; check {}: {}", request, answer->status,
                  answer->status == 401 || answer->status == 403
                      ? "--token"
                      : "--url and the server",
                  Printable(answer->body)));
}

absl::Status SvixSource::Get(const std::string& target,
                             google::protobuf::Message& answer) {
  ASSIGN_OR_RETURN(const std::string body, Get(target));
  const absl::Status read = svix::ReadAnswer(body, answer);
  if (read.ok()) return absl::OkStatus();
  return absl::DataLossError(fmt::format(
      "GET {}{}: this is not Svix's answer: {}", base_, target, Message(read)));
}

absl::StatusOr<SvixSource::Answer> SvixSource::GetOnce(
    const std::string& target) {
  Answer answer;
  curl_easy_setopt(curl_.get(), CURLOPT_URL, (base_ + target).c_str());
  curl_easy_setopt(curl_.get(), CURLOPT_WRITEDATA, &answer.body);
  if (const CURLcode code = curl_easy_perform(curl_.get()); code != CURLE_OK)
    return absl::UnavailableError(curl_easy_strerror(code));
  curl_easy_getinfo(curl_.get(), CURLINFO_RESPONSE_CODE, &answer.status);
  curl_easy_getinfo(curl_.get(), CURLINFO_RETRY_AFTER, &answer.retry_after);
  return answer;
}

}  // namespace postern::cli
