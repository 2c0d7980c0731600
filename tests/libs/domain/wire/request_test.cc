#include "libs/common/domain/wire/request.h"

#include <absl/time/time.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "libs/common/domain/ids.h"
#include "libs/common/domain/wire/secrets.h"
#include "libs/common/domain/wire/signer.h"
#include "postern/internal/v1/secrets.pb.h"
#include "tests/libs/domain/wire/examples.h"

namespace postern {
namespace {

using internal::v1::EndpointSecrets;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsSupersetOf;
using testing::Not;
using testing::StartsWith;
using testing::UnorderedElementsAre;

constexpr absl::Time kNow = absl::FromUnixSeconds(1614265330);
constexpr wire::Signer::Message kMessage{
    "msg_p5jXN8AQM9LWM0D4loKWxJek", "1614265330", R"({"test": 2432232314})"};
const std::string kV1 = "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=";

// These two were computed with Node's crypto module.
const std::string kV1a =
    "v1a,7anDmyOh9LNskt5GJUTacHmbvyUkT0/"
    "S1jnxFAp+h2hcVXnQLWhtWA2+wP6vO0AUwEYP23IIZVuneGRhNj7hDQ==";
const std::string kTimestamped =
    "v1=2e37df5d4a028c51a7f3133d64ae1e300d2c2c900f1b1d49d4369ad2530f8964";

const std::string kEveryScheme = R"(signatures: [
    {scheme: STANDARD_V1}, {scheme: STANDARD_V1A},
    {scheme: TIMESTAMPED_HMAC header: "Stripe-Signature"},
    {scheme: BODY_HMAC header: "X-Hub-Signature-256"}])";

std::vector<std::string> Sign(const std::string& profile,
                              const EndpointSecrets& secrets,
                              const wire::Signer::Message& message = kMessage) {
  std::vector<std::string> headers;
  wire::Signer(Profile(profile), secrets, kNow).Sign(message, headers);
  return headers;
}

EndpointSecrets Rotated(const std::string& old_secret,
                        absl::Time overlap_ends) {
  EndpointSecrets secrets;
  *secrets.mutable_previous() = Secrets(old_secret).current();
  *secrets.mutable_current() = Must(wire::MakeSigningKeys("", ""));
  secrets.mutable_previous_expires_at()->set_seconds(
      absl::ToUnixSeconds(overlap_ends));
  return secrets;
}

EndpointSecrets CurrentOnly(EndpointSecrets secrets) {
  secrets.clear_previous();
  return secrets;
}

TEST(Signer, MatchesTheStandardWebhooksVector) {
  EXPECT_THAT(Sign("", Secrets()), ElementsAre("webhook-signature: " + kV1));
}

TEST(Signer, MatchesGitHubsVector) {
  EXPECT_THAT(
      Sign(R"(signatures {scheme: BODY_HMAC header: "X-Hub"})",
           Secrets("It's a Secret to Everybody"), {.body = "Hello, World!"}),
      ElementsAre(
          "X-Hub: "
          "sha256="
          "757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17"));
}

TEST(Signer, SendsSeveralSchemesAtOnce) {
  EXPECT_THAT(Sign(kEveryScheme, Secrets()),
              ElementsAre("webhook-signature: " + kV1 + " " + kV1a,
                          "Stripe-Signature: t=1614265330," + kTimestamped,
                          StartsWith("X-Hub-Signature-256: sha256=")));
}

TEST(Signer, DuringAnOverlapBothKeysSignWhereThereIsRoom) {
  const EndpointSecrets secrets = Rotated(kSecret, kNow + absl::Seconds(1));
  const std::vector<std::string> fresh =
      Sign(kEveryScheme, CurrentOnly(secrets));
  std::string standard = fresh[0] + " " + kV1a;
  standard.insert(standard.find(" v1a,"), " " + kV1);
  EXPECT_THAT(Sign(kEveryScheme, secrets),
              ElementsAre(standard, fresh[1] + "," + kTimestamped,
                          Sign(kEveryScheme, Secrets())[2]));
}

TEST(Signer, TheOldKeysStopWhenTheOverlapEnds) {
  const EndpointSecrets secrets = Rotated(kSecret, kNow);
  EXPECT_EQ(Sign(kEveryScheme, secrets),
            Sign(kEveryScheme, CurrentOnly(secrets)));
}

TEST(Signer, AnOldSecretSitsOutASchemeItCannotServe) {
  const EndpointSecrets secrets = Rotated("plain text", kNow + absl::Hours(1));
  EXPECT_EQ(Sign("", secrets), Sign("", CurrentOnly(secrets)));
}

class Request : public testing::Test {
 protected:
  wire::WireRequest Write(const std::string& profile = "",
                          absl::Time now = kNow) {
    return wire::RequestWriter(Profile(profile), secrets_, now).Write(webhook_);
  }

  const std::string event_id_ = "evt_06475ef64cf346010203040506070809";
  const std::string delivery_id_ =
      "dlv_06475ef64cf346010203040506070809000000000000002a";
  EndpointSecrets secrets_ = Secrets();
  wire::Webhook webhook_{
      .id = Must(DeliveryId::Parse(delivery_id_)),
      .sequence = 7,
      .type = "invoice.paid",
      .tenant = "acme",
      .payload = R"({"z":1, "a":1.10, "n":9007199254740993})"};
};

TEST_F(Request, TheEnvelopeIsFrozen) {
  EXPECT_EQ(
      Write().body,
      R"({"type":"invoice.paid","timestamp":"2026-01-02T03:04:05.000006Z",)"
      R"("event_id":"evt_06475ef64cf346010203040506070809",)"
      R"("delivery_id":"dlv_06475ef64cf346010203040506070809000000000000002a",)"
      R"("sequence":7,"tenant":"acme",)"
      R"("data":{"z":1, "a":1.10, "n":9007199254740993}})");
}

TEST_F(Request, ATenantIsTextOrNull) {
  webhook_.tenant = "a\",\"b\\é";
  EXPECT_THAT(Write().body, HasSubstr(R"("tenant":"a\",\"b\\é","data")"));
  webhook_.tenant = "";
  EXPECT_THAT(Write().body, HasSubstr(R"("tenant":null,"data")"));
}

TEST_F(Request, ByDefaultItIsAStandardWebhook) {
  const wire::WireRequest request = Write();
  EXPECT_THAT(
      request.headers,
      UnorderedElementsAre(
          "content-type: application/json", "user-agent: Postern",
          "webhook-id: " + delivery_id_, "webhook-timestamp: 1614265330",
          Sign("", secrets_, {delivery_id_, "1614265330", request.body})[0]));
}

TEST_F(Request, ACustomContentTypeReplacesTheDefault) {
  (*secrets_.mutable_headers())["Content-Type"] = "application/vnd.api+json";
  const std::vector<std::string> headers = Write().headers;
  EXPECT_THAT(headers, Contains("Content-Type: application/vnd.api+json"));
  EXPECT_THAT(headers, testing::Not(Contains(StartsWith("content-type"))));
}

TEST_F(Request, ARetryKeepsItsIdAndBodyAndIsSignedAnew) {
  const wire::WireRequest retry = Write("", kNow + absl::Seconds(60));
  EXPECT_EQ(retry.body, Write().body);
  EXPECT_THAT(
      retry.headers,
      IsSupersetOf<std::string>(
          {"webhook-id: " + delivery_id_, "webhook-timestamp: 1614265390",
           Sign("", secrets_, {delivery_id_, "1614265390", retry.body})[0]}));
}

TEST_F(Request, OneRequestLeavesNoMarkOnTheNext) {
  wire::RequestWriter writer(Profile(kEveryScheme), secrets_, kNow);
  writer.Write({.type = "other", .traceparent = "00-aa-bb-01", .payload = "1"});
  EXPECT_EQ(writer.Write(webhook_).headers, Write(kEveryScheme).headers);
}

TEST_F(Request, AProfileCanImitateAnotherSender) {
  webhook_.bare_payload = webhook_.event_id_as_id = true;
  webhook_.idempotency_key = "order-1";
  webhook_.traceparent =
      "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01";
  (*secrets_.mutable_headers())["User-Agent"] = " Acme/1.0 ";
  const std::string profile = R"(header_prefix: "svix-" type_header: "X-Type"
      event_id_header: "X-Event" idempotency_key_header: "X-Key")";
  const wire::WireRequest request = Write(profile);
  EXPECT_EQ(request.body, webhook_.payload);
  EXPECT_THAT(
      request.headers,
      UnorderedElementsAre(
          "content-type: application/json", "User-Agent: Acme/1.0",
          "svix-id: " + event_id_, "svix-timestamp: 1614265330",
          Sign(profile, secrets_, {event_id_, "1614265330", request.body})[0],
          "X-Type: invoice.paid", "X-Event: " + event_id_, "X-Key: order-1",
          "traceparent: " + std::string(webhook_.traceparent)));
  EXPECT_THAT(request.headers, Contains(StartsWith("svix-signature: v1,")));
}

TEST_F(Request, TheDeliveryDecidesItsIdAndBodyNotThePresentProfile) {
  const wire::WireRequest request =
      Write("bare_payload: true event_id_as_id: true");
  EXPECT_EQ(request.body, Write().body);
  EXPECT_EQ(request.headers, Write().headers);
}

TEST_F(Request, AnIdempotencyKeyStaysInsideItsHeader) {
  const std::string profile = R"(idempotency_key_header: "X-Key")";
  EXPECT_THAT(Write(profile).headers, Not(Contains(StartsWith("X-Key"))));
  webhook_.idempotency_key = "5% é\r\nHost: x";
  EXPECT_THAT(Write(profile).headers,
              Contains("X-Key: 5%25%20%C3%A9%0D%0AHost:%20x"));
}

}  // namespace
}  // namespace postern
