#include "libs/common/platform/mysql/url.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <curl/curl.h>

#include <map>
#include <memory>
#include <utility>

#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"

namespace postern::mysql {
namespace {

std::string Take(char* text) {
  const std::unique_ptr<char, decltype(&curl_free)> owned(text, curl_free);
  return text == nullptr ? "" : text;
}

std::string Decode(const std::string& text) {
  return Take(curl_easy_unescape(nullptr, text.c_str(), 0, nullptr));
}

absl::Status SetParameter(Url& url, const std::string& name,
                          const std::string& value) {
  if (name == "socket") {
    url.socket = value;
  } else if (name == "ssl-ca") {
    url.authorities = value;
  } else if (name == "ssl-mode") {
    const std::map<std::string, Url::Tls> modes{
        {"DISABLED", Url::Tls::kDisabled},
        {"PREFERRED", Url::Tls::kPreferred},
        {"REQUIRED", Url::Tls::kRequired},
        {"VERIFY_IDENTITY", Url::Tls::kVerified}};
    const auto mode = modes.find(absl::AsciiStrToUpper(value));
    if (mode == modes.end())
      return Invalid(
          "ssl-mode must be DISABLED, PREFERRED, REQUIRED or VERIFY_IDENTITY");
    url.tls = mode->second;
  } else {
    return Invalid(
        "the parameter \"{}\" is not ssl-mode, ssl-ca or socket; remove it",
        Printable(name, 40));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Url> Url::Parse(const std::string& text) {
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> parsed(
      curl_url(), curl_url_cleanup);
  const auto part = [&](CURLUPart which) {
    char* value = nullptr;
    curl_url_get(parsed.get(), which, &value, 0);
    return Take(value);
  };
  if (curl_url_set(parsed.get(), CURLUPART_URL, text.c_str(),
                   CURLU_NON_SUPPORT_SCHEME) != CURLUE_OK ||
      part(CURLUPART_PATH).size() < 2) {
    return Invalid(
        "is not of the form mysql://user:password@host:port/database, with "
        "the password percent-encoded");
  }
  Url url{.user = Decode(part(CURLUPART_USER)),
          .password = Decode(part(CURLUPART_PASSWORD)),
          .host = part(CURLUPART_HOST),
          .database = Decode(part(CURLUPART_PATH).substr(1))};
  std::erase_if(url.host, [](char c) { return c == '[' || c == ']'; });
  if (int port = 0; absl::SimpleAtoi(part(CURLUPART_PORT), &port))
    url.port = port;

  std::map<std::string, std::string> parameters;
  const std::string query = part(CURLUPART_QUERY);
  for (const auto parameter : absl::StrSplit(query, '&', absl::SkipEmpty()))
    parameters.insert(std::pair<std::string, std::string>(
        absl::StrSplit(parameter, absl::MaxSplits('=', 1))));
  // Whoever names an authority means the server to be checked against it.
  if (parameters.contains("ssl-ca")) url.tls = Tls::kVerified;
  for (const auto& [name, value] : parameters)
    RETURN_IF_ERROR(SetParameter(url, name, Decode(value)));
  return url;
}

}  // namespace postern::mysql
