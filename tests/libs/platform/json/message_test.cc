#include "libs/common/platform/json/message.h"

#include <google/protobuf/util/message_differencer.h>
#include <gtest/gtest.h>

#include <string>

#include "libs/common/platform/proto_json.h"
#include "postern/v1/endpoint_service.pb.h"
#include "postern/v1/event.pb.h"
#include "tests/support/status.h"

namespace postern {
namespace {

template <typename Message = v1::UpdateEndpointRequest>
std::string FaultIn(const std::string& text) {
  Message message;
  return std::string(postern::Message(json::ReadMessage(text, message)));
}

TEST(ReadMessage, ReadsWhatProtobufsParserDoesAndAsItDoes) {
  for (const char* text : {
           R"({})",
           R"( {"endpoint":null,"update_mask":""} )",
           R"({"updateMask":"url,policy.rateLimit"})",
           R"({"endpoint":{"all_tenants":true,"customerTypesOnly":"true"}})",
           R"({"endpoint":{"url":"\u00e9\ud83d\ude00\n","types":["a",null]}})",
           R"({"endpoint":{"types":"a","kind":"audit-stream","status":2}})",
           R"({"endpoint":{"labels":{"a":"b","c":""},"filters":[{}]}})",
           R"({"endpoint":{"createdAt":"2030-01-31T09:00:00.25+01:00"}})",
           R"({"endpoint":{"policy":{"maxAttempts":"3","maxInFlight":1e2}}})",
           R"({"endpoint":{"policy":{"breakerThreshold":0,"rateLimit":0.5}}})",
           R"({"endpoint":{"policy":{"retryDelays":["0s","-1.5s"]}}})",
           R"({"endpoint":{"wireProfile":{}}})",
       }) {
    v1::UpdateEndpointRequest ours;
    v1::UpdateEndpointRequest theirs;
    ASSERT_EQ(FromJson(text, theirs), absl::OkStatus()) << text;
    ASSERT_EQ(json::ReadMessage(text, ours), absl::OkStatus()) << text;
    EXPECT_TRUE(
        google::protobuf::util::MessageDifferencer::Equals(ours, theirs))
        << text << " gave " << ToJson(ours);
  }
}

TEST(ReadMessage, KeepsTheBytesOfAPayloadThatIsJsonItself) {
  const std::string deepest = std::string(128, '[') + std::string(128, ']');
  for (const std::string& payload :
       {std::string(R"({ "a" : 1.10, "a":"\ud800" })"), std::string("1e400"),
        deepest}) {
    v1::EmitBatchRequest request;
    ASSERT_EQ(json::ReadMessage(R"({"events":[{"payload": )" + payload + " }]}",
                                request),
              absl::OkStatus());
    EXPECT_EQ(request.events(0).payload(), payload);
  }
}

TEST(ReadMessage, TakesADurationInAnyUnit) {
  v1::DeliveryPolicy policy;
  ASSERT_EQ(
      json::ReadMessage(
          R"({"retryDelays":["1h","250ms","1m30s","0.30000000000000004s"]})",
          policy),
      absl::OkStatus());
  EXPECT_EQ(ToJson(policy),
            R"({"retry_delays":["3600s","0.250s","90s","0.300s"]})");
}

TEST(ReadMessage, NamesTheFieldAtFault) {
  EXPECT_EQ(FaultIn("[]"), "body: must be an object");
  EXPECT_EQ(FaultIn(R"({"endpoint":{"ulr":""}})"),
            "endpoint.ulr: there is no such field");
  EXPECT_EQ(FaultIn(R"({"endpoint":{"types":["a",{}]}})"),
            "endpoint.types[1]: must be a string");
  EXPECT_EQ(FaultIn(R"({"endpoint":{"labels":{"a":1}}})"),
            "endpoint.labels.a: must be a string");
  EXPECT_EQ(FaultIn(R"({"endpoint":{"url":"\ud800"}})"),
            "endpoint.url: has half of a surrogate pair");
  EXPECT_EQ(FaultIn(R"({"endpoint":{"kind":"smtp"}})"),
            "endpoint.kind: must be one of HTTP, PULL, AUDIT_STREAM, SQS, SNS, "
            "EVENTBRIDGE, S3, KAFKA, RABBITMQ, EMAIL");
  EXPECT_EQ(
      FaultIn<v1::DeliveryPolicy>(R"({"maxAttempts":1.5})"),
      "maxAttempts: must be a whole number from -2147483648 to 2147483647");
  EXPECT_EQ(
      FaultIn<v1::DeliveryPolicy>(R"({"requestTimeout":30})"),
      R"(requestTimeout: must be a duration with its unit, such as "90s" or "1h", of up to 3650d)");
  for (const std::string time :
       {"0001-01-01T00:00:00+23:59", "9999-12-31T23:59:59-23:59",
        "infinite-future"}) {
    EXPECT_EQ(FaultIn<v1::EmitRequest>(R"({"deliverAt":")" + time + R"("})"),
              "deliverAt: must be in the years 1 to 9999");
  }
}

TEST(ReadMessage, RefusesMoreValuesThanAnyRequestNeeds) {
  std::string text = R"({"events":[{})";
  for (int i = 0; i < 200'000; ++i) text += ",{}";
  EXPECT_EQ(FaultIn<v1::EmitBatchRequest>(text + "]}"),
            "events[200000]: the request has more than 200000 values");
}

}  // namespace
}  // namespace postern
