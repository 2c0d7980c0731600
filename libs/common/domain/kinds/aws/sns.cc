#include <algorithm>
#include <string>
#include <string_view>
#include <utility>

#include "libs/common/domain/guard/url.h"
#include "libs/common/domain/kinds/aws/aws.h"
#include "libs/common/domain/kinds/aws/service.h"
#include "libs/common/domain/kinds/credentials.h"
#include "libs/common/platform/status.h"

namespace postern::kinds::aws {
namespace {

constexpr size_t kSnsBytes = 256 << 10;
constexpr size_t kTopicArnBytes = 512;

absl::Status ConfigureSns(const Draft& draft) {
  v1::Aws& aws = *draft.endpoint.mutable_aws();
  RETURN_IF_ERROR(
      CheckAbsent(kSns, {{"aws.event_bus", !aws.event_bus().empty()},
                         {"aws.source", !aws.source().empty()}}));
  std::string& arn = *aws.mutable_topic_arn();
  RETURN_IF_ERROR(TidyLine("aws.topic_arn", arn, kTopicArnBytes, true));
  if (!arn.starts_with("arn:") || std::ranges::count(arn, ':') != 5)
    return Invalid("aws.topic_arn: must read arn:aws:sns:REGION:ACCOUNT:NAME");
  return ConfigureService(kSns, draft, "sns");
}

class SnsRenderer final : public ServiceRenderer {
 public:
  explicit SnsRenderer(const Destination& destination)
      : ServiceRenderer(destination, "sns"),
        topic_(destination.endpoint.aws().topic_arn()) {}

 private:
  absl::Status Wrap(const wire::Webhook& webhook, SignedMessage message,
                    internal::v1::SignedRequest& request) override {
    RETURN_IF_ERROR(CheckFits("SNS", SizeOf(message), kSnsBytes));
    guard::Form form;
    form.Add("Action", "Publish")
        .Add("Version", "2010-03-31")
        .Add("TopicArn", topic_)
        .Add("Message", message.body);
    for (int number = 0; const auto& [name, value] : message.attributes) {
      const std::string entry =
          fmt::format("MessageAttributes.entry.{}.", ++number);
      form.Add(entry + "Name", name)
          .Add(entry + "Value.DataType", "String")
          .Add(entry + "Value.StringValue", value);
    }
    if (topic_.ends_with(".fifo")) {
      form.Add("MessageGroupId", GroupOf(webhook))
          .Add("MessageDeduplicationId", webhook.id.ToString());
    }
    request.set_body(std::move(form.text));
    Sign({{"content-type", "application/x-www-form-urlencoded"}}, request);
    return absl::OkStatus();
  }

  const std::string topic_;
};

}  // namespace

constinit const Kind kSns = ServiceKind({
    .number = v1::Endpoint::SNS,
    .noun = "an SNS endpoint",
    .configure = ConfigureSns,
    .make_renderer = Make<SnsRenderer>,
    .interpret =
        [](const internal::v1::Outcome& outcome, absl::Time now) {
          return InterpretAnswer(outcome, now, "MessageId");
        },
});

}  // namespace postern::kinds::aws
