#pragma once

#include <absl/status/statusor.h>
#include <absl/strings/escaping.h>

#include <string>

#include "libs/common/platform/crypto/keyring.h"
#include "libs/common/platform/status.h"
#include "services/admin/paging.h"

namespace postern::admin {

// A walk through history passes other environments' rows, and can stop on one.
// So the tokens that say where it stopped leave the service sealed.
class TokenSeal {
 public:
  TokenSeal(const crypto::Keyring& keyring, const std::string& environment)
      : keyring_(keyring), owner_("token for " + environment) {}

  // Opens a request's token in place, if it has one.
  absl::Status Open(auto& request) const {
    if constexpr (requires { request.page_token(); }) {
      if (!OpenText(*request.mutable_page_token())) return BadPageToken();
    }
    if constexpr (requires { request.resume_token(); }) {
      if (!OpenText(*request.mutable_resume_token())) {
        return Invalid(
            "resume_token: is not from this request, or is older than the "
            "master key; begin again without it");
      }
    }
    return absl::OkStatus();
  }

  // Seals a response's token in place, if it has one.
  void Seal(auto& response) const {
    if constexpr (requires { response.next_page_token(); })
      SealText(*response.mutable_next_page_token());
    if constexpr (requires { response.resume_token(); })
      SealText(*response.mutable_resume_token());
  }

 private:
  bool OpenText(std::string& token) const {
    if (token.empty()) return true;
    std::string sealed;
    if (!absl::WebSafeBase64Unescape(token, &sealed)) return false;
    const absl::StatusOr<std::string> opened = keyring_.Open(sealed, owner_);
    if (opened.ok()) token = *opened;
    return opened.ok();
  }

  void SealText(std::string& token) const {
    if (!token.empty())
      token = absl::WebSafeBase64Escape(keyring_.Seal(token, owner_));
  }

  const crypto::Keyring& keyring_;
  const std::string owner_;
};

}  // namespace postern::admin
