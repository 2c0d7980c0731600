#include <string>
#include <string_view>

#include "libs/common/domain/guard/url.h"
#include "libs/common/domain/kinds/aws/aws.h"
#include "libs/common/domain/kinds/aws/service.h"
#include "libs/common/platform/json/json.h"
#include "libs/common/platform/status.h"

namespace postern::kinds::aws {
namespace {

constexpr size_t kSqsBytes = 1 << 20;

absl::Status ConfigureSqs(const Draft& draft) {
  const v1::Aws& aws = draft.endpoint.aws();
  RETURN_IF_ERROR(
      CheckAbsent(kSqs, {{"aws.topic_arn", !aws.topic_arn().empty()},
                         {"aws.event_bus", !aws.event_bus().empty()},
                         {"aws.source", !aws.source().empty()}}));
  RETURN_IF_ERROR(ConfigureService(kSqs, draft));
  if (!draft.endpoint.url().ends_with('/')) return absl::OkStatus();
  return Invalid("url: must be a queue's, which ends in its name");
}

// JSON can have only two of the characters that SQS refuses.
absl::Status CheckCharacters(std::string_view body) {
  if (body.find("\uFFFE") == body.npos && body.find("\uFFFF") == body.npos)
    return absl::OkStatus();
  return absl::OutOfRangeError("it has U+FFFE or U+FFFF, which SQS refuses");
}

class SqsRenderer final : public ServiceRenderer {
 public:
  explicit SqsRenderer(const Destination& destination)
      : ServiceRenderer(destination, "sqs") {}

 private:
  absl::Status Wrap(const wire::Webhook& webhook, SignedMessage message,
                    internal::v1::SignedRequest& request) override {
    RETURN_IF_ERROR(CheckFits("SQS", SizeOf(message), kSqsBytes));
    RETURN_IF_ERROR(CheckCharacters(message.body));
    json::Object attributes;
    for (const auto& [name, value] : message.attributes) {
      attributes.Json(name, json::Object()
                                .Text("DataType", "String")
                                .Text("StringValue", value)
                                .Close());
    }
    const std::string queue = request.url();
    json::Object call;
    call.Text("QueueUrl", queue)
        .Text("MessageBody", message.body)
        .Json("MessageAttributes", attributes.Close());
    if (queue.ends_with(".fifo")) {
      call.Text("MessageGroupId", GroupOf(webhook))
          .Text("MessageDeduplicationId", webhook.id.ToString());
    }
    request.set_url(fmt::format("{}/", guard::OriginOf(queue)));
    request.set_body(call.Close());
    Sign({{"content-type", "application/x-amz-json-1.0"},
          {"x-amz-target", "AmazonSQS.SendMessage"}},
         request);
    return absl::OkStatus();
  }
};

}  // namespace

constinit const Kind kSqs = ServiceKind({
    .number = v1::Endpoint::SQS,
    .noun = "an SQS endpoint",
    .configure = ConfigureSqs,
    .make_renderer = Make<SqsRenderer>,
    .interpret =
        [](const internal::v1::Outcome& outcome, absl::Time now) {
          return InterpretAnswer(outcome, now, "MessageId");
        },
});

}  // namespace postern::kinds::aws
