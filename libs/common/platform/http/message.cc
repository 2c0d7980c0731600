#include "libs/common/platform/http/message.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <curl/curl.h>

#include <array>

#include "libs/common/platform/json/json.h"
#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"

namespace postern::http {
namespace {

// The HTTP status that the Connect protocol gives each gRPC code.
constexpr std::array kStatusOfCode{200, 499, 500, 400, 504, 404, 409, 403, 429,
                                   400, 409, 400, 501, 500, 503, 500, 401};

}  // namespace

std::string Unescape(std::string_view text) {
  if (text.find('%') == std::string_view::npos) return std::string(text);
  int size = 0;
  const std::unique_ptr<char, decltype(&curl_free)> bytes(
      curl_easy_unescape(nullptr, std::string(text).c_str(), 0, &size),
      curl_free);
  return {bytes.get(), static_cast<size_t>(size)};
}

std::string_view Request::Header(std::string_view name) const {
  const auto [first, end] = headers.equal_range(name);
  return first == end ? std::string_view() : first->second;
}

std::string Request::MediaType() const {
  const std::string_view type = Header("content-type");
  return absl::AsciiStrToLower(ToAbsl(Trim(type.substr(0, type.find(';')))));
}

std::multimap<std::string, std::string> Request::Parameters() const {
  std::multimap<std::string, std::string> parameters;
  const std::string spaced = absl::StrReplaceAll(query, {{"+", " "}});
  for (const absl::string_view part :
       absl::StrSplit(spaced, '&', absl::SkipEmpty())) {
    const std::pair<std::string, std::string> halves =
        absl::StrSplit(part, absl::MaxSplits('=', 1));
    parameters.emplace(Unescape(halves.first), Unescape(halves.second));
  }
  return parameters;
}

Response::Response(int status, std::string body, std::string type)
    : status(status),
      type(std::move(type)),
      body(std::make_shared<const std::string>(std::move(body))) {}

Response Refuse(const Refusal& refusal) {
  const absl::StatusCode code = refusal.error.code();
  Response response(
      refusal.status != 0 ? refusal.status
                          : kStatusOfCode.at(static_cast<size_t>(code)),
      fmt::format(R"({{"code":"{}","message":{}}})",
                  absl::AsciiStrToLower(absl::StatusCodeToString(code)),
                  json::Quote(Message(refusal.error))),
      kJson);
  // Every limit that gives a 429 has room again within a second.
  if (response.status == 429) response.headers.emplace_back("Retry-After", "1");
  return response;
}

Response RefuseMethod(std::string allowed) {
  Response response = Refuse(
      {absl::UnimplementedError("the method must be one of " + allowed), 405});
  response.headers.emplace_back("Allow", std::move(allowed));
  return response;
}

Handler Pages(std::function<Response(const Request&)> page) {
  return [page = std::move(page)](Exchange& exchange) {
    const Request& request = exchange.request();
    exchange.Respond(request.method == "GET" || request.method == "HEAD"
                         ? page(request)
                         : RefuseMethod("GET, HEAD"));
  };
}

}  // namespace postern::http
