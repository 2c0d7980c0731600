#include "libs/common/domain/kinds/aws/service.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <vector>

#include "libs/common/domain/guard/url.h"
#include "libs/common/domain/kinds/connection.h"
#include "libs/common/domain/kinds/credentials.h"
#include "libs/common/platform/crypto/hash.h"
#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"

namespace postern::kinds::aws {
namespace {

constexpr size_t kIdBytes = 128;

// AWS's regions read like eu-west-1 or us-gov-east-1.
bool IsRegion(std::string_view word) {
  return std::ranges::count(word, '-') >= 2 && word[2] == '-' &&
         absl::ascii_isalpha(word[1]) && absl::ascii_isdigit(word.back());
}

// These two are empty if the endpoint does not name one in that way.
std::string RegionOfArn(const v1::Aws& aws) {
  const std::vector<std::string> parts =
      absl::StrSplit(aws.topic_arn() + aws.event_bus(), ':');
  return parts.size() > 3 ? parts[3] : "";
}

std::string RegionOfHost(const std::string& text) {
  const auto url = guard::Url::Parse(text);
  if (!url.ok() || url->host.find(".amazonaws.com") == std::string::npos)
    return "";
  const std::vector<std::string> labels = absl::StrSplit(url->host, '.');
  const auto found = std::find_if(labels.rbegin(), labels.rend(), IsRegion);
  return found == labels.rend() ? "" : *found;
}

absl::Status ChooseRegion(v1::Endpoint& endpoint) {
  v1::Aws& aws = *endpoint.mutable_aws();
  const std::string of_arn = RegionOfArn(aws);
  const std::string of_host = RegionOfHost(endpoint.url());
  if (!of_arn.empty() && !of_host.empty() && of_arn != of_host)
    return Invalid(
        "url: is in {}, and the ARN is not; clear it for the default",
        Printable(of_host));
  const std::string& implied = of_arn.empty() ? of_host : of_arn;
  if (implied.empty()) return absl::OkStatus();
  if (!aws.region().empty() && Trim(aws.region()) != implied)
    return Invalid("aws.region: differs from the destination's, which is {}",
                   Printable(implied));
  aws.set_region(implied);
  return absl::OkStatus();
}

absl::Status TidyId(std::string_view field, std::string& id) {
  RETURN_IF_ERROR(TidyLine(field, id, kIdBytes, true));
  const auto allowed = [](char c) {
    return absl::ascii_isalnum(c) || c == '-' || c == '_' || c == '.';
  };
  if (std::ranges::all_of(id, allowed)) return absl::OkStatus();
  return Invalid("{}: can have only A-Za-z0-9._-", field);
}

}  // namespace

absl::Status ConfigureService(const Kind& kind, const Draft& draft,
                              std::string_view default_host) {
  v1::Endpoint& endpoint = draft.endpoint;
  v1::Aws& aws = *endpoint.mutable_aws();
  RETURN_IF_ERROR(ChooseRegion(endpoint));
  RETURN_IF_ERROR(TidyId("aws.region", *aws.mutable_region()));
  RETURN_IF_ERROR(TidyId("aws.access_key_id", *aws.mutable_access_key_id()));

  if (draft.guard != nullptr) {
    if (Trim(endpoint.url()).empty() && !default_host.empty())
      endpoint.set_url(fmt::format(
          "https://{}.{}.amazonaws.com{}/", default_host, aws.region(),
          aws.region().starts_with("cn-") ? ".cn" : ""));
    ASSIGN_OR_RETURN(
        *endpoint.mutable_url(),
        draft.guard->CheckUrl(endpoint.url(), endpoint.internal()));
    if (endpoint.url().find('?') != std::string::npos)
      return Invalid("url: takes no query");
  }
  RETURN_IF_ERROR(ConfigureConnection(draft, guard::UsesTls(endpoint.url())));
  RETURN_IF_ERROR(RequireCredential(draft, kSecretAccessKey).status());
  return ConfigureMessages(kind, draft);
}

ServiceRenderer::ServiceRenderer(const Destination& destination,
                                 std::string_view service)
    : MessageRenderer(destination),
      signer_({destination.endpoint.aws().access_key_id(),
               CredentialOf(destination.secrets, kSecretAccessKey),
               destination.endpoint.aws().region(), service},
              destination.now) {}

absl::Status CheckFits(std::string_view service, size_t bytes, size_t limit) {
  if (bytes <= limit) return absl::OkStatus();
  return absl::OutOfRangeError(fmt::format(
      "it is {} bytes, over {}'s limit of {}", bytes, service, limit));
}

size_t SizeOf(const SignedMessage& message) {
  size_t bytes = message.body.size();
  for (const auto& [name, value] : message.attributes)
    bytes += name.size() + std::string_view("String").size() + value.size();
  return bytes;
}

std::string GroupOf(const wire::Webhook& webhook) {
  const std::string_view key = webhook.ordering_key;
  if (key.empty()) return webhook.id.ToString();
  return key.size() <= kIdBytes && std::ranges::all_of(key, absl::ascii_isgraph)
             ? std::string(key)
             : ToHex(crypto::Sha256(key));
}

}  // namespace postern::kinds::aws
