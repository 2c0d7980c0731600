#include "libs/common/platform/http/syntax.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/time/clock.h>
#include <absl/time/time.h>

#include <algorithm>
#include <boost/beast/http/status.hpp>
#include <iterator>
#include <string_view>

#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"

namespace postern::http {
namespace {

constexpr size_t kMostHeaders = 100;

std::string_view ViewOf(boost::beast::string_view text) {
  return {text.data(), text.size()};
}

void SetTarget(std::string_view target, Request& request) {
  // A proxy may send the whole URL.
  if (const size_t scheme = target.find("://");
      !target.starts_with('/') && scheme != std::string_view::npos)
    target.remove_prefix(std::min(target.find('/', scheme + 3), target.size()));
  const size_t mark = target.find('?');
  request.escaped_path = target.substr(0, mark);
  request.path = Unescape(request.escaped_path);
  if (mark != std::string_view::npos) request.query = target.substr(mark + 1);
}

}  // namespace

Refusal HeadTooLarge() {
  return {absl::ResourceExhaustedError(
              fmt::format("the headers are over {} KiB, or more than {}",
                          kMostHeadBytes >> 10, kMostHeaders)),
          431};
}

Refusal TakeHead(Parser& parser, Request& request) {
  auto& head = parser.get();
  request.method = ViewOf(head.method_string());
  SetTarget(ViewOf(head.target()), request);
  for (const auto& field : head) {
    if (request.headers.size() == kMostHeaders) return HeadTooLarge();
    request.headers.emplace(
        absl::AsciiStrToLower(ToAbsl(ViewOf(field.name_string()))),
        ViewOf(field.value()));
  }
  head.clear();
  // The parser would take a body in any other coding for the next request.
  const size_t codings = request.headers.count("transfer-encoding");
  if (codings > 1 ||
      (codings == 1 &&
       !absl::EqualsIgnoreCase(ToAbsl(request.Header("transfer-encoding")),
                               "chunked")))
    return {absl::UnimplementedError("transfer-encoding: must be chunked")};
  return {};
}

std::string HeadOf(const Response& response, bool keep_alive) {
  namespace beast = boost::beast::http;
  std::string head = fmt::format(
      "HTTP/1.1 {} {}\r\nDate: {}\r\nConnection: {}\r\n"
      "X-Content-Type-Options: nosniff\r\n",
      response.status,
      ViewOf(beast::obsolete_reason(beast::int_to_status(response.status))),
      absl::FormatTime("%a, %d %b %Y %H:%M:%S GMT", absl::Now(),
                       absl::UTCTimeZone()),
      keep_alive ? "keep-alive" : "close");
  const auto add = [&](std::string_view name, const auto& value) {
    fmt::format_to(std::back_inserter(head), "{}: {}\r\n", name, value);
  };
  if (response.status != 204)
    add("Content-Length", response.body ? response.body->size() : 0);
  if (!response.type.empty()) add("Content-Type", response.type);
  for (const auto& [name, value] : response.headers) add(name, value);
  return head + "\r\n";
}

}  // namespace postern::http
