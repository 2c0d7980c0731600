#include "libs/common/domain/kinds/http/oauth2.h"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "libs/common/domain/guard/url.h"
#include "libs/common/domain/kinds/credentials.h"
#include "libs/common/platform/crypto/base64.h"
#include "libs/common/platform/crypto/hash.h"
#include "libs/common/platform/crypto/pem.h"
#include "libs/common/platform/json/json.h"
#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"

namespace postern::kinds::http {
namespace {

using v1::OAuth2;

constexpr size_t kFieldBytes = 1'024;
constexpr size_t kScopeBytes = 255;
constexpr size_t kMostScopes = 20;
constexpr absl::Duration kAssertionLife = absl::Minutes(5);

// Scopes are often copied as one line, with spaces between them.
absl::Status TidyScopes(OAuth2& oauth2) {
  std::vector<std::string> scopes = absl::StrSplit(
      absl::StrJoin(oauth2.scopes(), " "), ' ', absl::SkipWhitespace());
  if (scopes.size() > kMostScopes)
    return Invalid("oauth2.scopes: has more than {}", kMostScopes);
  for (std::string& scope : scopes)
    RETURN_IF_ERROR(TidyLine("oauth2.scopes", scope, kScopeBytes, true));
  oauth2.mutable_scopes()->Assign(scopes.begin(), scopes.end());
  return absl::OkStatus();
}

absl::Status ChooseMethod(const Draft& draft, OAuth2& oauth2) {
  const bool secret_given = !oauth2.client_secret().empty();
  const bool key_given = !oauth2.private_key().empty();
  if (oauth2.method() == OAuth2::METHOD_UNSPECIFIED) {
    const bool key_kept = !CredentialOf(draft.secrets, kPrivateKey).empty();
    oauth2.set_method(key_given || (key_kept && !secret_given)
                          ? OAuth2::PRIVATE_KEY_JWT
                          : OAuth2::CLIENT_SECRET_BASIC);
  }
  if (!OAuth2::Method_IsValid(oauth2.method()))
    return Invalid(
        "oauth2.method: is not CLIENT_SECRET_BASIC, CLIENT_SECRET_POST or "
        "PRIVATE_KEY_JWT");
  const bool asserts = oauth2.method() == OAuth2::PRIVATE_KEY_JWT;
  const std::string unused(asserts ? kClientSecret : kPrivateKey);
  if (asserts ? secret_given : key_given)
    return Invalid("{}: oauth2.method is {}, which takes none", unused,
                   OAuth2::Method_Name(oauth2.method()));
  draft.secrets.mutable_credentials()->erase(unused);
  return absl::OkStatus();
}

std::string Assertion(const OAuth2& oauth2, absl::Time now) {
  const auto key = crypto::PrivateKey::Parse(oauth2.private_key());
  if (!key.ok()) return "";
  const auto seconds = [](absl::Time time) {
    return std::to_string(absl::ToUnixSeconds(time));
  };
  const std::string header = json::Object()
                                 .Text("alg", key->JwsAlgorithm())
                                 .Text("typ", "JWT")
                                 .Text("kid", oauth2.key_id())
                                 .Close();
  const std::string claims = json::Object()
                                 .Text("iss", oauth2.client_id())
                                 .Text("sub", oauth2.client_id())
                                 .Text("aud", oauth2.token_url())
                                 .Text("jti", ToHex(crypto::RandomBytes(16)))
                                 .Json("iat", seconds(now))
                                 .Json("exp", seconds(now + kAssertionLife))
                                 .Close();
  const std::string message = absl::WebSafeBase64Escape(header) + "." +
                              absl::WebSafeBase64Escape(claims);
  return message + "." + absl::WebSafeBase64Escape(key->SignJws(message));
}

}  // namespace

absl::Status PrepareOAuth2(const Draft& draft) {
  OAuth2& oauth2 = *draft.endpoint.mutable_oauth2();
  if (draft.guard != nullptr) {
    const auto url =
        draft.guard->CheckUrl(oauth2.token_url(), draft.endpoint.internal());
    // The guard's refusals begin with "url".
    if (!url.ok()) return Invalid("oauth2.token_{}", Message(url.status()));
    oauth2.set_token_url(*url);
  }
  RETURN_IF_ERROR(TidyLine("oauth2.client_id", *oauth2.mutable_client_id(),
                           kFieldBytes, true));
  RETURN_IF_ERROR(
      TidyLine("oauth2.key_id", *oauth2.mutable_key_id(), kFieldBytes, false));
  RETURN_IF_ERROR(TidyLine("oauth2.audience", *oauth2.mutable_audience(),
                           kFieldBytes, false));
  RETURN_IF_ERROR(TidyScopes(oauth2));
  return ChooseMethod(draft, oauth2);
}

absl::Status CheckOAuth2Credential(const Draft& draft) {
  if (draft.endpoint.oauth2().method() != OAuth2::PRIVATE_KEY_JWT)
    return RequireCredential(draft, kClientSecret).status();
  ASSIGN_OR_RETURN(const std::string pem,
                   RequireCredential(draft, kPrivateKey));
  ASSIGN_OR_RETURN(const crypto::PrivateKey key,
                   Annotate(kPrivateKey, crypto::PrivateKey::Parse(pem)));
  if (!key.JwsAlgorithm().empty()) return absl::OkStatus();
  return Invalid("{}: must be RSA of 2,048 to 4,096 bits, or P-256",
                 kPrivateKey);
}

void AddTokenRequest(const v1::Endpoint& endpoint, absl::Time now,
                     internal::v1::Connection& connection) {
  const OAuth2& oauth2 = endpoint.oauth2();
  internal::v1::SignedRequest& request = *connection.mutable_token_request();
  request.set_url(oauth2.token_url());
  request.set_internal(endpoint.internal());
  request.add_headers("content-type: application/x-www-form-urlencoded");
  request.add_headers("accept: application/json");

  guard::Form form;
  form.Add("grant_type", "client_credentials")
      .Add("scope", absl::StrJoin(oauth2.scopes(), " "))
      .Add("audience", oauth2.audience());
  if (oauth2.method() == OAuth2::CLIENT_SECRET_BASIC) {
    request.add_headers(
        "authorization: Basic " +
        crypto::EncodeBase64(guard::Escape(oauth2.client_id()) + ":" +
                             guard::Escape(oauth2.client_secret())));
  } else {
    form.Add("client_id", oauth2.client_id())
        .Add("client_secret", oauth2.client_secret());
  }
  if (oauth2.method() == OAuth2::PRIVATE_KEY_JWT) {
    form.Add("client_assertion_type",
             "urn:ietf:params:oauth:client-assertion-type:jwt-bearer")
        .Add("client_assertion", Assertion(oauth2, now));
    connection.set_token_request_is_single_use(true);
  }
  request.set_body(std::move(form.text));
}

}  // namespace postern::kinds::http
