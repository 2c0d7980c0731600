#include "libs/common/platform/crypto/keyring.h"

#include <absl/strings/escaping.h>
#include <absl/strings/str_split.h>

#include <algorithm>

#include "libs/common/platform/crypto/base64.h"
#include "libs/common/platform/crypto/hash.h"
#include "libs/common/platform/crypto/openssl.h"
#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"

namespace postern::crypto {
namespace {

constexpr char kVersion = 1;
constexpr size_t kKeyBytes = 32;
constexpr size_t kIdBytes = 4;
constexpr size_t kNonceBytes = 12;
constexpr size_t kHeadBytes = 1 + kIdBytes + kNonceBytes;
constexpr size_t kTagBytes = 16;

constexpr std::string_view kHint = "`openssl rand -base64 32` makes one";

// One message's pass through AES-256-GCM: Transform, then Tag or Verify.
class Gcm {
 public:
  enum Direction { kDecrypt = 0, kEncrypt = 1 };

  Gcm(Direction direction, std::string_view key, std::string_view nonce,
      std::string_view associated) {
    static const EVP_CIPHER* const kCipher =
        Require(EVP_CIPHER_fetch(nullptr, "AES-256-GCM", nullptr));
    Require(EVP_CipherInit_ex2(context_.get(), kCipher, In(key), In(nonce),
                               direction, nullptr));
    Update(associated, nullptr);
  }

  std::string Transform(std::string_view input) {
    std::string output(input.size(), '\0');
    Update(input, output.data());
    return output;
  }

  std::string Tag() {
    Require(Finish());
    std::string tag(kTagBytes, '\0');
    Require(EVP_CIPHER_CTX_ctrl(context_.get(), EVP_CTRL_AEAD_GET_TAG,
                                kTagBytes, tag.data()) == 1);
    return tag;
  }

  bool Verify(std::string tag) {
    Require(EVP_CIPHER_CTX_ctrl(context_.get(), EVP_CTRL_AEAD_SET_TAG,
                                kTagBytes, tag.data()) == 1);
    return Finish();
  }

 private:
  void Update(std::string_view input, char* output) {
    int size = 0;
    Require(EVP_CipherUpdate(context_.get(), Out(output), &size, In(input),
                             static_cast<int>(input.size())));
  }

  bool Finish() {
    unsigned char unwritten = 0;  // GCM has no final block.
    int size = 0;
    return EVP_CipherFinal_ex(context_.get(), &unwritten, &size) == 1;
  }

  const Owned<EVP_CIPHER_CTX> context_{Require(EVP_CIPHER_CTX_new()),
                                       EVP_CIPHER_CTX_free};
};

}  // namespace

absl::StatusOr<Keyring> Keyring::Parse(std::string_view text) {
  Keyring ring;
  for (const auto entry :
       absl::StrSplit(ToAbsl(text), ',', absl::SkipWhitespace())) {
    const size_t place = ring.keys_.size() + 1;
    const auto bytes = DecodeBase64(Trim(FromAbsl(entry)));
    if (!bytes) return Invalid("key {} is not base64; {}", place, kHint);
    if (bytes->size() != kKeyBytes) {
      return Invalid("key {} is {} bytes in base64, not {}; {}", place,
                     bytes->size(), kKeyBytes, kHint);
    }
    ring.keys_.push_back(Of(*bytes).keys_.front());
  }
  if (ring.keys_.empty()) return Invalid("holds no key; {}", kHint);
  return ring;
}

Keyring Keyring::Of(const std::string& key) {
  Keyring ring;
  ring.keys_.push_back(
      {Sha256("postern key id" + key).substr(0, kIdBytes), key});
  return ring;
}

std::string Keyring::GenerateKey() {
  return EncodeBase64(RandomBytes(kKeyBytes));
}

std::vector<std::string> Keyring::Ids() const {
  std::vector<std::string> ids;
  ids.reserve(keys_.size());
  for (const Key& key : keys_) ids.push_back(absl::BytesToHexString(key.id));
  return ids;
}

std::string Keyring::Seal(std::string_view plaintext,
                          std::string_view owner) const {
  const Key& key = keys_.front();
  const std::string nonce = RandomBytes(kNonceBytes);
  Gcm gcm(Gcm::kEncrypt, key.bytes, nonce, owner);
  const std::string ciphertext = gcm.Transform(plaintext);
  return kVersion + key.id + nonce + ciphertext + gcm.Tag();
}

absl::StatusOr<std::string> Keyring::Open(std::string_view sealed,
                                          std::string_view owner) const {
  if (sealed.size() < kHeadBytes + kTagBytes || sealed.front() != kVersion) {
    return absl::DataLossError("the sealed value is not in a known format");
  }
  const std::string_view id = sealed.substr(1, kIdBytes);
  const auto key = std::ranges::find(keys_, id, &Key::id);
  if (key == keys_.end()) {
    return absl::FailedPreconditionError(
        fmt::format("master_key lacks the key that sealed this value (id {})",
                    absl::BytesToHexString(ToAbsl(id))));
  }
  const size_t tag_at = sealed.size() - kTagBytes;
  Gcm gcm(Gcm::kDecrypt, key->bytes, sealed.substr(1 + kIdBytes, kNonceBytes),
          owner);
  std::string plaintext =
      gcm.Transform(sealed.substr(kHeadBytes, tag_at - kHeadBytes));
  if (!gcm.Verify(std::string(sealed.substr(tag_at)))) {
    return absl::DataLossError(
        "the sealed value was changed or belongs to another owner");
  }
  return plaintext;
}

}  // namespace postern::crypto
