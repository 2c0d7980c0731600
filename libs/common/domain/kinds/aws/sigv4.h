#pragma once

#include <absl/time/time.h>

#include <map>
#include <string>
#include <string_view>

#include "libs/common/platform/crypto/signers.h"
#include "postern/internal/v1/lease.pb.h"

namespace postern::kinds::aws {

// Signs requests with AWS's Signature Version 4, as of `now`. It derives the
// key once, so keep it for a batch. Not thread-safe.
class SigV4 {
 public:
  struct Account {
    std::string_view access_key_id;
    std::string_view secret_access_key;
    std::string_view region;
    std::string_view service;
  };

  // By their names, in lower case.
  using Headers = std::map<std::string, std::string>;

  SigV4(const Account& account, absl::Time now);

  // Gives `request` the headers, and those that sign it. Its URL must have no
  // query, and a path in which all but the unreserved characters are escaped.
  void Sign(Headers headers, internal::v1::SignedRequest& request);

 private:
  const std::string access_key_id_;
  const std::string time_;
  const std::string scope_;
  crypto::HmacSha256 key_;
};

}  // namespace postern::kinds::aws
