#include "libs/common/gateway/svix_errors.h"

#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>

#include <map>
#include <string>
#include <string_view>

#include "libs/common/domain/svix/errors.h"
#include "libs/common/platform/json/json.h"
#include "libs/common/platform/status.h"

namespace postern::gateway {
namespace {

// An error from Postern's own rules begins with its own name for a field.
std::string InSvixWords(std::string_view message) {
  static const std::map<std::string_view, std::string_view> kNames{
      {"deliver_at", "deliverAt"}, {"external_id", "uid"},
      {"group", "groupName"},      {"labels", "metadata"},
      {"type", "eventType"},       {"types", "filterTypes"}};
  const std::string_view field = message.substr(0, message.find_first_of(".:"));
  const auto name = kNames.find(field);
  if (name == kNames.end()) return std::string(message);
  return fmt::format("{}{}", name->second, message.substr(field.size()));
}

// Where a field is, as the items of a JSON array.
std::string LocationOf(const std::string& field, const Route& route) {
  std::string location = R"("body")";
  if (field == "body" || field.find(' ') != std::string::npos) return location;
  if (route.parameters.contains(field)) {
    location = R"("path")";
  } else if (route.rpc != nullptr) {
    const google::protobuf::Descriptor& request = *route.rpc->input_type();
    if (request.FindFieldByName(field) != nullptr ||
        request.FindFieldByName("body") == nullptr)
      location = R"("query")";
  }
  const std::string dotted = absl::StrReplaceAll(field, {{"[", ".["}});
  for (const absl::string_view step : absl::StrSplit(dotted, '.'))
    location += "," + json::Quote(std::string(step));
  return location;
}

int StatusOf(const http::Refusal& refusal) {
  if (refusal.status != 0) return refusal.status;
  switch (refusal.error.code()) {
    case absl::StatusCode::kInvalidArgument:
      return 422;
    case absl::StatusCode::kUnknown:
      return 400;
    case absl::StatusCode::kOutOfRange:
      return 413;
    // Svix's SDKs try again only after a status of 500 or more.
    case absl::StatusCode::kAborted:
      return 503;
    default:
      return http::Refuse(refusal).status;
  }
}

std::string_view CodeOf(int status) {
  static const std::map<int, std::string_view> kCodes{
      {401, "authentication_failed"},
      {403, "insufficient access"},
      {404, "not_found"},
      {409, "conflict"},
      {413, "payload_too_large"},
      {429, "rate_limit_exceeded"}};
  if (const auto code = kCodes.find(status); code != kCodes.end())
    return code->second;
  return status < 500 ? "generic_error" : "server_error";
}

}  // namespace

http::Response SvixError(const http::Refusal& refusal, const Route& route) {
  const int status = StatusOf(refusal);
  const auto [code, message] = svix::SplitCode(refusal.error);
  const std::string detail = InSvixWords(message);
  http::Response response(
      status,
      status == 422
          ? fmt::format(
                R"({{"detail":[{{"loc":[{}],"msg":{},"type":"value_error{}"}}]}})",
                LocationOf(detail.substr(0, detail.find(": ")), route),
                json::Quote(detail),
                detail.starts_with("body: ") ? ".jsondecode" : "")
          : fmt::format(R"({{"code":{},"detail":{}}})",
                        json::Quote(code.empty() ? CodeOf(status) : code),
                        json::Quote(detail)),
      http::kJson);
  response.headers = http::Refuse(refusal).headers;
  return response;
}

}  // namespace postern::gateway
