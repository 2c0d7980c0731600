#pragma once

#include <google/protobuf/text_format.h>

#include <stdexcept>
#include <string>

#include "libs/common/domain/wire/secrets.h"
#include "postern/internal/v1/secrets.pb.h"
#include "postern/v1/endpoint.pb.h"
#include "tests/support/status.h"

namespace postern {

// The secret of the Standard Webhooks libraries' test vector.
inline const std::string kSecret = "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw";

// The key pair of RFC 8032's second test vector.
inline const std::string kSigningKey =
    "whsk_TM0Imyj/ltqdtsNG7BFOD1uKMZ81q6Yk2oz27U+4pvs=";
inline const std::string kPublicKey =
    "whpk_PUAXw+hDiVqStwqnTRt+vJyYLM8uxJaMwM1V8Sr0Zgw=";

inline v1::WireProfile Profile(const std::string& text) {
  v1::WireProfile profile;
  if (!google::protobuf::TextFormat::ParseFromString(text, &profile)) {
    throw std::invalid_argument(text);
  }
  return profile;
}

inline internal::v1::EndpointSecrets Secrets(
    const std::string& secret = kSecret) {
  internal::v1::EndpointSecrets secrets;
  *secrets.mutable_current() = Must(wire::MakeSigningKeys(secret, kSigningKey));
  return secrets;
}

}  // namespace postern
