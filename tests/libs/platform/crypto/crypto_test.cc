#include <absl/status/status.h>
#include <absl/strings/escaping.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "libs/common/platform/crypto/base64.h"
#include "libs/common/platform/crypto/hash.h"
#include "libs/common/platform/crypto/keyring.h"
#include "libs/common/platform/crypto/signers.h"
#include "libs/common/platform/text.h"
#include "tests/support/status.h"

namespace postern {
namespace {

using absl::StatusCode;
using testing::HasSubstr;
using testing::Not;

const std::string kKey = "AAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8=";

std::string Hex(const auto& bytes) {
  return absl::BytesToHexString({bytes.data(), bytes.size()});
}

crypto::Keyring Ring(std::string_view text) {
  return Must(crypto::Keyring::Parse(text));
}

TEST(Sha256, MatchesFips180) {
  EXPECT_EQ(Hex(crypto::Sha256("abc")),
            "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}

TEST(SecretsEqual, ComparesEveryByteAndTheLength) {
  EXPECT_TRUE(crypto::SecretsEqual("secret", "secret"));
  EXPECT_FALSE(crypto::SecretsEqual("secret", "secreT"));
  EXPECT_FALSE(crypto::SecretsEqual("secret", "secrets"));
  EXPECT_FALSE(crypto::SecretsEqual("", "secret"));
}

TEST(HmacSha256, MatchesRfc4231WithKeysInterleavedAndReused) {
  crypto::HmacSha256 short_key("Jefe");
  crypto::HmacSha256 long_key(std::string(131, '\xAA'));
  for (int round = 0; round < 2; ++round) {
    EXPECT_EQ(
        Hex(short_key.Sign({"what do ya ", "", "want for nothing?"})),
        "5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843");
    EXPECT_EQ(
        Hex(long_key.Sign(
            {"Test Using Larger Than Block-Size Key - Hash Key First"})),
        "60e431591ee0b67f0d8a26aacbf5b77f8e0bc6213728c5140546040f0ee37f54");
  }
}

TEST(Ed25519, MatchesRfc8032) {
  const crypto::Ed25519 key(FromHex(
      "4ccd089b28ff96da9db6c346ec114e0f5b8a319f35aba624da8cf6ed4fb8a6fb"));
  EXPECT_EQ(Hex(key.PublicKey()),
            "3d4017c3e843895a92b70aa74d1b7ebc9c982ccf2ec4968cc0cd55f12af4660c");
  EXPECT_EQ(Hex(key.Sign("\x72")),
            "92a009a9f0d4cab8720e820b5f642540a2b27b5416503f8fb3762223ebdb69da"
            "085ac1e43e15996e458f3613d0f11d8c387b2eaeb4302aeeb00d291612bb0c00");
}

TEST(Base64, TakesOnlyTheStandardAlphabet) {
  EXPECT_EQ(crypto::DecodeBase64("+/8="), "\xFB\xFF");
  EXPECT_EQ(crypto::DecodeBase64("+/8"), "\xFB\xFF");
  for (const char* text : {"-_8=", "+/8.", "+/ 8=", "+/8=\n", "A", "AA=A"}) {
    EXPECT_EQ(crypto::DecodeBase64(text), std::nullopt) << text;
  }
}

// Sealed by Node's crypto module, from the format in keyring.h.
TEST(Keyring, OpensTheFrozenFormat) {
  const std::string sealed = FromHex(
      "01"
      "97818e5a"
      "a0a1a2a3a4a5a6a7a8a9aaab"
      "876c084c26a022de1645e3b27014"
      "ba0adf0aec2b9a6c2a19ae0ceb7ec963");
  EXPECT_EQ(Must(Ring(kKey).Open(sealed, "owner")), "attack at dawn");
}

RC_GTEST_PROP(Keyring, OpensWhatItSealed,
              (const std::string& plaintext, const std::string& owner)) {
  const crypto::Keyring ring = Ring(kKey);
  RC_ASSERT(Must(ring.Open(ring.Seal(plaintext, owner), owner)) == plaintext);
}

TEST(Keyring, NeverSealsTheSameWayTwice) {
  const crypto::Keyring ring = Ring(kKey);
  EXPECT_NE(ring.Seal("secret", "a"), ring.Seal("secret", "a"));
  EXPECT_THAT(ring.Seal("secret", "a"), Not(HasSubstr("secret")));
}

TEST(Keyring, AValueDoesNotOpenForAnotherOwner) {
  const crypto::Keyring ring = Ring(kKey);
  EXPECT_THAT(ring.Open(ring.Seal("secret", "a"), "b"),
              FailsWith(StatusCode::kDataLoss, "another owner"));
}

TEST(Keyring, AValueThatWasChangedOrCutDoesNotOpen) {
  const crypto::Keyring ring = Ring(kKey);
  const std::string sealed = ring.Seal("secret", "a");
  for (size_t at = 0; at < sealed.size(); ++at) {
    std::string changed = sealed;
    changed[at] ^= 1;
    const bool in_key_id = at >= 1 && at <= 4;
    EXPECT_EQ(
        ring.Open(changed, "a").status().code(),
        in_key_id ? StatusCode::kFailedPrecondition : StatusCode::kDataLoss);
    EXPECT_EQ(ring.Open(sealed.substr(0, at), "a").status().code(),
              StatusCode::kDataLoss);
  }
}

TEST(Keyring, TheFirstKeySealsAndEveryKeyOpens) {
  const std::string fresh = crypto::Keyring::GenerateKey();
  const crypto::Keyring both = Ring(fresh + "," + kKey);
  EXPECT_EQ(Must(both.Open(Ring(kKey).Seal("old", "a"), "a")), "old");
  EXPECT_EQ(Must(Ring(fresh).Open(both.Seal("new", "a"), "a")), "new");
  EXPECT_THAT(Ring(kKey).Open(both.Seal("new", "a"), "a"),
              FailsWith(StatusCode::kFailedPrecondition, "master_key"));
}

TEST(Keyring, ReadsKeysAsPeoplePasteThem) {
  const std::string sealed = Ring(kKey).Seal("secret", "a");
  for (const std::string& text :
       {kKey + "\n", " " + kKey + "\r\n", kKey + ",", kKey.substr(0, 43),
        crypto::Keyring::GenerateKey() + " ,\n" + kKey}) {
    EXPECT_EQ(Must(Ring(text).Open(sealed, "a")), "secret");
  }
}

TEST(Keyring, ABadKeyIsNamedByItsPlaceAndNotQuoted) {
  const std::pair<std::string, const char*> cases[] = {
      {" \n", "holds no key"},
      {kKey + ",AAECAw!", "key 2 is not base64"},
      {kKey + " " + kKey, "key 1 is not base64"},
      {kKey.substr(0, 40), "key 1 is 30 bytes"},
  };
  for (const auto& [text, cause] : cases) {
    const absl::Status status = crypto::Keyring::Parse(text).status();
    EXPECT_THAT(status, IsRefused(cause));
    EXPECT_THAT(status.ToString(), Not(HasSubstr("AAEC")));
  }
}

}  // namespace
}  // namespace postern
