#include "libs/common/domain/kinds/aws/sigv4.h"

#include <fmt/format.h>

#include "libs/common/domain/guard/url.h"
#include "libs/common/platform/crypto/hash.h"
#include "libs/common/platform/text.h"

namespace postern::kinds::aws {
namespace {

constexpr std::string_view kAlgorithm = "AWS4-HMAC-SHA256";
constexpr size_t kDateLength = 8;

std::string DeriveKey(const SigV4::Account& account, std::string_view date) {
  std::string key = fmt::format("AWS4{}", account.secret_access_key);
  for (const std::string_view part : {date, account.region, account.service,
                                      std::string_view("aws4_request")}) {
    const auto digest = crypto::HmacSha256(key).Sign({part});
    key.assign(digest.begin(), digest.end());
  }
  return key;
}

}  // namespace

SigV4::SigV4(const Account& account, absl::Time now)
    : access_key_id_(account.access_key_id),
      time_(absl::FormatTime("%Y%m%dT%H%M%SZ", now, absl::UTCTimeZone())),
      scope_(fmt::format("{}/{}/{}/aws4_request", time_.substr(0, kDateLength),
                         account.region, account.service)),
      key_(DeriveKey(account, time_.substr(0, kDateLength))) {}

void SigV4::Sign(Headers headers, internal::v1::SignedRequest& request) {
  const std::string_view url = request.url();
  const std::string_view origin = guard::OriginOf(url);
  const std::string body_hash = ToHex(crypto::Sha256(request.body()));
  headers["host"] = origin.substr(origin.find("//") + 2);
  headers["x-amz-content-sha256"] = body_hash;
  headers["x-amz-date"] = time_;

  std::string lines;
  std::string names;
  for (const auto& [name, value] : headers) {
    lines += fmt::format("{}:{}\n", name, value);
    names += (names.empty() ? "" : ";") + name;
    request.add_headers(fmt::format("{}: {}", name, value));
  }
  const std::string canonical =
      fmt::format("{}\n{}\n\n{}\n{}\n{}",
                  request.method().empty() ? "POST" : request.method(),
                  url.substr(origin.size()), lines, names, body_hash);
  const auto signature = key_.Sign({kAlgorithm, "\n", time_, "\n", scope_, "\n",
                                    ToHex(crypto::Sha256(canonical))});
  request.add_headers(fmt::format(
      "authorization: {} Credential={}/{}, SignedHeaders={}, Signature={}",
      kAlgorithm, access_key_id_, scope_, names,
      ToHex({signature.data(), signature.size()})));
}

}  // namespace postern::kinds::aws
