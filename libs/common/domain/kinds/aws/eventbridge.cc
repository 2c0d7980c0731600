#include <string>
#include <string_view>

#include "libs/common/domain/kinds/aws/aws.h"
#include "libs/common/domain/kinds/aws/service.h"
#include "libs/common/domain/kinds/credentials.h"
#include "libs/common/platform/json/json.h"
#include "libs/common/platform/status.h"

namespace postern::kinds::aws {
namespace {

constexpr size_t kEntryBytes = (1 << 20) - 1;
constexpr size_t kBusBytes = 1'600;
constexpr size_t kSourceBytes = 256;
constexpr size_t kDetailTypeBytes = 128;

absl::Status ConfigureEventBridge(const Draft& draft) {
  v1::Aws& aws = *draft.endpoint.mutable_aws();
  RETURN_IF_ERROR(
      CheckAbsent(kEventBridge, {{"aws.topic_arn", !aws.topic_arn().empty()}}));
  RETURN_IF_ERROR(
      TidyLine("aws.event_bus", *aws.mutable_event_bus(), kBusBytes, false));
  RETURN_IF_ERROR(
      TidyLine("aws.source", *aws.mutable_source(), kSourceBytes, false));
  if (aws.event_bus().empty()) aws.set_event_bus("default");
  if (aws.source().empty()) aws.set_source("postern");
  if (aws.source().starts_with("aws."))
    return Invalid("aws.source: only AWS's own can begin with aws.");
  return ConfigureService(kEventBridge, draft, "events");
}

// EventBridge has no attributes, and writes JSON anew. So the signed body goes
// as a string, and the payload goes again for rules to match.
std::string DetailOf(const SignedMessage& message, std::string_view payload) {
  json::Object headers;
  for (const auto& [name, value] : message.attributes)
    headers.Text(name, value);
  return json::Object()
      .Json("headers", headers.Close())
      .Text("body", message.body)
      .Json("data", payload)
      .Close();
}

class EventBridgeRenderer final : public ServiceRenderer {
 public:
  explicit EventBridgeRenderer(const Destination& destination)
      : ServiceRenderer(destination, "events"),
        bus_(destination.endpoint.aws().event_bus()),
        source_(destination.endpoint.aws().source()) {}

 private:
  absl::Status Wrap(const wire::Webhook& webhook, SignedMessage message,
                    internal::v1::SignedRequest& request) override {
    RETURN_IF_ERROR(Annotate(
        "its type",
        CheckFits("EventBridge", webhook.type.size(), kDetailTypeBytes)));
    const std::string detail = DetailOf(message, webhook.payload);
    RETURN_IF_ERROR(CheckFits(
        "EventBridge", source_.size() + webhook.type.size() + detail.size(),
        kEntryBytes));
    request.set_body(fmt::format(R"({{"Entries":[{}]}})",
                                 json::Object()
                                     .Text("EventBusName", bus_)
                                     .Text("Source", source_)
                                     .Text("DetailType", webhook.type)
                                     .Text("Detail", detail)
                                     .Close()));
    Sign({{"content-type", "application/x-amz-json-1.1"},
          {"x-amz-target", "AWSEvents.PutEvents"}},
         request);
    return absl::OkStatus();
  }

  const std::string bus_;
  const std::string source_;
};

}  // namespace

// The answer is a 200 even if the entry failed, but then it has no event's id.
constinit const Kind kEventBridge = ServiceKind({
    .number = v1::Endpoint::EVENTBRIDGE,
    .noun = "an EventBridge endpoint",
    .configure = ConfigureEventBridge,
    .make_renderer = Make<EventBridgeRenderer>,
    .interpret =
        [](const internal::v1::Outcome& outcome, absl::Time now) {
          return InterpretAnswer(outcome, now, "EventId");
        },
});

}  // namespace postern::kinds::aws
