#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>

#include <string>
#include <string_view>
#include <utility>

#include "libs/common/domain/guard/url.h"
#include "libs/common/domain/kinds/aws/aws.h"
#include "libs/common/domain/kinds/aws/service.h"
#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"

namespace postern::kinds::aws {
namespace {

// A key has 1,024 bytes at most, with the delivery's id.
constexpr size_t kPrefixBytes = 900;

absl::Status ConfigureS3(const Draft& draft) {
  const v1::Aws& aws = draft.endpoint.aws();
  RETURN_IF_ERROR(CheckAbsent(kS3, {{"aws.topic_arn", !aws.topic_arn().empty()},
                                    {"aws.event_bus", !aws.event_bus().empty()},
                                    {"aws.source", !aws.source().empty()}}));
  RETURN_IF_ERROR(ConfigureService(kS3, draft));
  const std::string_view url = draft.endpoint.url();
  return CheckText("url: its path",
                   guard::Unescape(url.substr(guard::OriginOf(url).size())),
                   kPrefixBytes);
}

// The URL as a signature needs it, with a slash at its end.
std::string FolderOf(std::string_view url) {
  std::string folder(guard::OriginOf(url));
  for (const absl::string_view part : absl::StrSplit(
           ToAbsl(url.substr(folder.size())), '/', absl::SkipEmpty()))
    folder += "/" + guard::Escape(guard::Unescape(FromAbsl(part)));
  return folder + "/";
}

class S3Renderer final : public ServiceRenderer {
 public:
  explicit S3Renderer(const Destination& destination)
      : ServiceRenderer(destination, "s3"),
        folder_(FolderOf(destination.endpoint.url())) {}

 private:
  absl::Status Wrap(const wire::Webhook& webhook, SignedMessage message,
                    internal::v1::SignedRequest& request) override {
    SigV4::Headers headers{{"content-type", std::string(wire::kJsonType)}};
    for (auto& [name, value] : message.attributes)
      headers["x-amz-meta-" + absl::AsciiStrToLower(name)] = std::move(value);
    request.set_method("PUT");
    request.set_url(folder_ + webhook.id.ToString() + ".json");
    request.set_body(std::move(message.body));
    Sign(std::move(headers), request);
    return absl::OkStatus();
  }

  const std::string folder_;
};

}  // namespace

constinit const Kind kS3 = ServiceKind({
    .number = v1::Endpoint::S3,
    .noun = "an S3 endpoint",
    .configure = ConfigureS3,
    .make_renderer = Make<S3Renderer>,
    .interpret =
        [](const internal::v1::Outcome& outcome, absl::Time now) {
          return InterpretAnswer(outcome, now, "");
        },
});

}  // namespace postern::kinds::aws
