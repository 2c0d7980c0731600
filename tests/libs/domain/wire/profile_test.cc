#include "libs/common/domain/wire/profile.h"

#include <absl/status/status.h>
#include <absl/strings/escaping.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <map>
#include <string>
#include <utility>

#include "libs/common/domain/wire/secrets.h"
#include "libs/common/platform/crypto/keyring.h"
#include "libs/common/platform/text.h"
#include "tests/libs/domain/wire/examples.h"

namespace postern {
namespace {

using namespace std::string_literals;
using testing::HasSubstr;
using testing::Not;
using Headers = std::map<std::string, std::string>;

absl::Status Check(const std::string& profile, const Headers& headers = {}) {
  auto secrets = Secrets();
  secrets.mutable_headers()->insert(headers.begin(), headers.end());
  return wire::CheckWireProfile(Profile(profile), secrets);
}

TEST(WireProfile, AcceptsWhatOtherSendersUse) {
  for (const char* profile :
       {"", R"(header_prefix: "svix-")",
        R"(signatures {scheme: TIMESTAMPED_HMAC header: "Webhook-Signature"})",
        R"(signatures: [{scheme: STANDARD_V1A}, {scheme: STANDARD_V1},
             {scheme: BODY_HMAC header: "A"}, {scheme: BODY_HMAC header: "B"}])"}) {
    EXPECT_EQ(
        Check(profile, {{"Authorization", "Bearer é"}, {"User-Agent", "Acme"}}),
        absl::OkStatus());
  }
}

TEST(WireProfile, AFaultIsRefusedByItsField) {
  const std::pair<std::string, const char*> cases[] = {
      {"signatures {}", "signatures[0].scheme: must be"},
      {"signatures {scheme: 9}", "signatures[0].scheme: must be"},
      {"signatures: [{}, {}, {}, {}, {}]", "signatures: has 5"},
      {"signatures: [{scheme: STANDARD_V1}, {scheme: STANDARD_V1}]",
       "listed twice"},
      {"signatures {scheme: BODY_HMAC}",
       "[0].header: a header name is required"},
      {"signatures {scheme: STANDARD_V1 header: 'X'}",
       "[0].header: must be empty"},
      {"signatures: [{scheme: BODY_HMAC header: 'Webhook-Signature'}, {scheme: "
       "STANDARD_V1}]",
       R"([0].header: "Webhook-Signature" is reserved)"},
      {"header_prefix: 'svix'", "header_prefix: must end in -"},
      {"header_prefix: 'a b-'", "header_prefix: a header name cannot have"},
      {"header_prefix: 'X-' type_header: 'x-ID'",
       R"(type_header: "x-ID" is reserved)"},
      {"event_id_header: 'User-Agent'", "is reserved"},
      {"type_header: 'Content-Type'", "is reserved"},
      {"type_header: 'X' idempotency_key_header: 'x'",
       "already named in wire_profile.type_header"},
      {"type_header: '" + std::string(129, 'x') + "'", "over the limit of 128"},
  };
  for (const auto& [profile, cause] : cases) {
    EXPECT_THAT(Check(profile), IsRefused(cause)) << profile;
  }
}

TEST(CustomHeaders, CannotReplaceWhatPosternOrHttpWrites) {
  for (const char* name : {"Host", "CONTENT-LENGTH", "Transfer-Encoding",
                           "Expect", "traceparent", "Webhook-Signature",
                           "webhook-id", "Svix-Timestamp", "Svix-Signature"}) {
    EXPECT_THAT(
        Check(
            "header_prefix: 'svix-' signatures {scheme: BODY_HMAC header: 'X'}",
            {{name, "v"}}),
        IsRefused("headers: \""s + name + "\" is reserved"));
  }
  EXPECT_THAT(Check("signatures {scheme: BODY_HMAC header: 'X'}", {{"x", "v"}}),
              IsRefused("already named in wire_profile.signatures[0].header"));
  EXPECT_THAT(Check("", {{"A", "1"}, {"a", "2"}}),
              IsRefused("already named in headers"));
}

TEST(CustomHeaders, CanSetTheContentTypeOnce) {
  EXPECT_TRUE(Check("", {{"Content-Type", "application/vnd.api+json"}}).ok());
  EXPECT_THAT(Check("", {{"Content-Type", "a/b"}, {"content-type", "a/c"}}),
              IsRefused("already named in headers"));
}

TEST(CustomHeaders, AMalformedOneIsRefusedWithoutItsValue) {
  const std::pair<Headers, const char*> cases[] = {
      {{{"X", "hunter2\r\nHost: a"}}, "line break"},
      {{{"X", "hunter2\n"}}, "line break"},
      {{{"X", "hunter2\0"s}}, "control character"},
      {{{"X", " "}}, "is empty"},
      {{{"", "hunter2"}}, "name is required"},
      {{{"X\r\nY", "hunter2"}}, R"(cannot have "\x0d" after "X")"},
      {{{"Authorization: hunter2", "v"}}, R"(cannot have ":")"},
  };
  for (const auto& [headers, cause] : cases) {
    EXPECT_THAT(Check("", headers), IsRefused(cause));
    EXPECT_THAT(Check("", headers).ToString(), Not(HasSubstr("hunter2")));
  }
}

TEST(CustomHeaders, AreLimitedTo20And4KiB) {
  Headers headers;
  for (int i = 0; i < 20; ++i) headers["X-" + std::to_string(i)] = "v";
  EXPECT_TRUE(Check("", headers).ok());
  headers["X-20"] = "v";
  EXPECT_THAT(Check("", headers), IsRefused("headers: has 21"));
  EXPECT_TRUE(Check("", {{"X", std::string(4095, 'v')}}).ok());
  EXPECT_THAT(Check("", {{"X", std::string(4096, 'v')}}),
              IsRefused("are 4097 bytes"));
}

TEST(SigningKeys, GeneratedOnesAreNewAndServeTheStandardSchemes) {
  const auto keys = Must(wire::MakeSigningKeys("", ""));
  const auto other = Must(wire::MakeSigningKeys("", ""));
  EXPECT_EQ(Must(wire::StandardKey(keys.secret())).size(), 32);
  EXPECT_EQ(keys.ed25519_seed().size(), 32);
  EXPECT_NE(keys.secret(), other.secret());
  EXPECT_NE(keys.ed25519_seed(), other.ed25519_seed());
}

TEST(SigningKeys, AreReadAsPeoplePasteThem) {
  const std::string with_public_half =
      "whsk_TM0Imyj/"
      "ltqdtsNG7BFOD1uKMZ81q6Yk2oz27U+"
      "4pvs9QBfD6EOJWpK3CqdNG368nJgszy7ElozAzVXxKvRmDA==";
  for (const std::string& signing_key :
       {kSigningKey + "\r\n", with_public_half}) {
    const auto keys =
        Must(wire::MakeSigningKeys(" " + kSecret + "\n", signing_key));
    EXPECT_EQ(keys.secret(), kSecret);
    EXPECT_EQ(
        wire::PublicKeyFor(Profile("signatures {scheme: STANDARD_V1A}"), keys),
        kPublicKey);
    EXPECT_EQ(wire::PublicKeyFor({}, keys), "");
  }
}

TEST(SigningKeys, BadOnesAreRefusedByName) {
  EXPECT_THAT(wire::MakeSigningKeys("a\nb", ""), IsRefused("secret: contains"));
  EXPECT_THAT(wire::MakeSigningKeys(std::string(1025, 'a'), ""),
              IsRefused("secret: is 1025 bytes"));
  EXPECT_THAT(wire::MakeSigningKeys("", kPublicKey),
              IsRefused("signing_key: is a public key"));
  EXPECT_THAT(wire::MakeSigningKeys("", "whsk_AAAA"),
              IsRefused("signing_key: must be"));
  EXPECT_THAT(wire::MakeSigningKeys("", "whsk_" + std::string(86, 'A')),
              IsRefused("signing_key: its second half"));
}

TEST(SigningKeys, ASecretIsRefusedOnlyForASchemeItCannotServe) {
  for (const std::string& secret :
       {"hunter2"s, kSecret.substr(6), kSecret + "!", kSecret.substr(0, 26)}) {
    const absl::Status status = wire::CheckWireProfile({}, Secrets(secret));
    EXPECT_THAT(status, IsRefused("secret: STANDARD_V1 needs"));
    EXPECT_THAT(status.ToString(), Not(HasSubstr(secret)));
    EXPECT_EQ(wire::CheckWireProfile(
                  Profile("signatures {scheme: BODY_HMAC header: 'X'}"),
                  Secrets(secret)),
              absl::OkStatus());
  }
}

TEST(SealedSecrets, OpenOnlyForTheirEndpoint) {
  const crypto::Keyring ring =
      Must(crypto::Keyring::Parse(crypto::Keyring::GenerateKey()));
  const std::string sealed = wire::SealSecrets(ring, 42, Secrets());
  EXPECT_EQ(Must(wire::OpenSecrets(ring, 42, sealed)).current().secret(),
            kSecret);
  EXPECT_THAT(wire::OpenSecrets(ring, 43, sealed),
              FailsWith(absl::StatusCode::kDataLoss, "ep_000000000000002b"));
}

// Sealed by Node's crypto module, with the endpoint's id as the owner.
TEST(SealedSecrets, TheStoredFormatIsFrozen) {
  const crypto::Keyring ring = Must(
      crypto::Keyring::Parse("AAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8="));
  const std::string sealed = FromHex(
      "0197818e5aa0a1a2a3a4a5a6a7a8a9aaabec1d762e2aa766"
      "b54a7bdbc6900000627bfca2d0f6483c");
  EXPECT_EQ(Must(wire::OpenSecrets(ring, 42, sealed)).current().secret(),
            "old");
}

}  // namespace
}  // namespace postern
