#include "services/dispatcher/tracer.h"

#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>
#include <curl/curl.h>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <utility>

#include "libs/common/domain/guard/url.h"
#include "libs/common/platform/metrics/metrics.h"
#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"

namespace postern::dispatcher {
namespace {

constexpr std::string_view kTracesPath = "/v1/traces";

// Each has an attempt's spans, of about 1 KiB. Collectors take 4 MiB at once.
constexpr size_t kMostUnposted = 10'000;
constexpr size_t kMostPosted = 1'000;
constexpr long kPostTimeoutMs = 5'000;

prometheus::Counter& Traced(bool exported) {
  return metrics::Counter("postern_spans_total",
                          "Attempts whose spans were meant for the collector.",
                          {{"outcome", exported ? "exported" : "dropped"}});
}

std::string TracesUrl(const std::string& url) {
  if (url.empty() || url.ends_with(kTracesPath)) return url;
  return fmt::format("{}{}", FromAbsl(absl::StripSuffix(url, "/")),
                     kTracesPath);
}

// They are written as in OTEL_EXPORTER_OTLP_HEADERS, where values are escaped.
std::vector<std::string> HeadersOf(const std::string& list) {
  std::vector<std::string> headers{"content-type: application/json", "Expect:"};
  for (const absl::string_view pair :
       absl::StrSplit(list, ',', absl::SkipWhitespace())) {
    const size_t equals = pair.find('=');
    headers.push_back(
        fmt::format("{}: {}", Trim(FromAbsl(pair.substr(0, equals))),
                    guard::Unescape(Trim(FromAbsl(pair.substr(equals + 1))))));
  }
  return headers;
}

}  // namespace

Tracer::Tracer(const settings::Settings& settings)
    : url_(TracesUrl(settings.otlp_url)),
      headers_(HeadersOf(settings.otlp_headers)),
      loop_("spans",
            {absl::Milliseconds(200),
             url_.empty() ? absl::Hours(1) : absl::Seconds(1)},
            [this] { return Pass(); }) {
  Traced(true);
  Traced(false);
}

void Tracer::Export(std::string spans) {
  if (url_.empty() || spans.empty()) return;
  const std::lock_guard lock(mutex_);
  if (waiting_.size() == kMostUnposted) return Traced(false).Increment();
  waiting_.push_back(std::move(spans));
}

absl::StatusOr<loop::Progress> Tracer::Pass() {
  std::unique_lock lock(mutex_);
  const auto count = std::min(waiting_.size(), kMostPosted);
  const auto first = waiting_.end() - static_cast<ptrdiff_t>(count);
  const std::string spans = absl::StrJoin(first, waiting_.end(), ",");
  waiting_.erase(first, waiting_.end());
  lock.unlock();
  if (count == 0) return loop::Progress::kIdle;

  const absl::Status posted = Post(fmt::format(
      R"({{"resourceSpans":[{{"resource":{{"attributes":[{{"key":"service.name",)"
      R"("value":{{"stringValue":"postern"}}}}]}},"scopeSpans":[{{"scope":)"
      R"({{"name":"postern","version":"{}"}},"spans":[{}]}}]}}]}})",
      settings::Version(), spans));
  Traced(posted.ok()).Increment(static_cast<double>(count));
  RETURN_IF_ERROR(Annotate("otlp_url", posted));
  return count == kMostPosted ? loop::Progress::kMore : loop::Progress::kDone;
}

absl::Status Tracer::Post(const std::string& body) {
  std::vector<curl_slist> headers(headers_.size());
  for (size_t i = 0; i < headers.size(); ++i) {
    headers[i] = {const_cast<char*>(headers_[i].c_str()),
                  i + 1 < headers.size() ? &headers[i + 1] : nullptr};
  }
  const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> owner(
      curl_easy_init(), curl_easy_cleanup);
  CURL* const easy = owner.get();
  curl_easy_setopt(easy, CURLOPT_URL, url_.c_str());
  curl_easy_setopt(easy, CURLOPT_PROXY, "");
  curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(easy, CURLOPT_CAPATH, nullptr);
  curl_easy_setopt(easy, CURLOPT_TIMEOUT_MS, kPostTimeoutMs);
  curl_easy_setopt(easy, CURLOPT_FAILONERROR, 1L);
  curl_easy_setopt(easy, CURLOPT_HTTPHEADER, headers.data());
  curl_easy_setopt(easy, CURLOPT_POSTFIELDS, body.c_str());
  curl_easy_setopt(
      easy, CURLOPT_WRITEFUNCTION,
      +[](char*, size_t, size_t size, void*) { return size; });
  curl_easy_setopt(easy, CURLOPT_NOPROGRESS, 0L);
  curl_easy_setopt(easy, CURLOPT_XFERINFODATA, &stopping_);
  curl_easy_setopt(
      easy, CURLOPT_XFERINFOFUNCTION,
      +[](void* stopping, curl_off_t, curl_off_t, curl_off_t, curl_off_t) {
        return *static_cast<std::atomic<bool>*>(stopping) ? 1 : 0;
      });
  const CURLcode code = curl_easy_perform(easy);
  return code == CURLE_OK ? absl::OkStatus()
                          : absl::UnavailableError(curl_easy_strerror(code));
}

}  // namespace postern::dispatcher
