#include "libs/common/domain/kinds/credentials.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <array>
#include <tuple>
#include <utility>

#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"

namespace postern::kinds {
namespace {

using v1::Endpoint;

constexpr size_t kSecretBytes = 1'024;
constexpr size_t kKeyBytes = 16 << 10;

struct Slot {
  std::string_view path;
  // Null if the endpoint lacks the field's message.
  std::string* (*in)(Endpoint& endpoint);
  bool is_pem = false;
};

constexpr auto kSlots = std::to_array<Slot>({
    {kClientSecret,
     [](Endpoint& e) {
       return e.has_oauth2() ? e.mutable_oauth2()->mutable_client_secret()
                             : nullptr;
     }},
    {kPrivateKey,
     [](Endpoint& e) {
       return e.has_oauth2() ? e.mutable_oauth2()->mutable_private_key()
                             : nullptr;
     },
     true},
    {kClientKey,
     [](Endpoint& e) {
       return e.has_tls() ? e.mutable_tls()->mutable_client_key() : nullptr;
     },
     true},
    {kSecretAccessKey,
     [](Endpoint& e) {
       return e.has_aws() ? e.mutable_aws()->mutable_secret_access_key()
                          : nullptr;
     }},
    {kPassword,
     [](Endpoint& e) {
       return e.has_login() ? e.mutable_login()->mutable_password() : nullptr;
     }},
});

std::string ScopeOf(const Endpoint& endpoint) {
  return fmt::format("{} {} {} {}", endpoint.url(),
                     endpoint.oauth2().token_url(), endpoint.aws().topic_arn(),
                     endpoint.aws().event_bus());
}

}  // namespace

absl::Status KeepCredentials(const Draft& draft) {
  auto& kept = *draft.secrets.mutable_credentials();
  const std::string scope = ScopeOf(draft.endpoint);
  if (scope != draft.secrets.credentials_scope()) kept.clear();
  for (const Slot& slot : kSlots) {
    const std::string path(slot.path);
    std::string* given = slot.in(draft.endpoint);
    if (given == nullptr) {
      kept.erase(path);
      continue;
    }
    RETURN_IF_ERROR(slot.is_pem ? CheckText(path, *given, kKeyBytes)
                                : TidyLine(path, *given, kSecretBytes, false));
    if (!given->empty()) kept[path] = std::exchange(*given, "");
  }
  draft.secrets.set_credentials_scope(kept.empty() ? "" : scope);
  return absl::OkStatus();
}

bool SameUseOfCredentials(const Endpoint& a, const Endpoint& b) {
  const auto use = [](const Endpoint& endpoint) {
    return std::tuple(absl::StrJoin(endpoint.oauth2().scopes(), " "),
                      endpoint.oauth2().audience(),
                      endpoint.tls().ca_certificates(),
                      std::max(endpoint.login().mechanism(), v1::Login::PLAIN),
                      endpoint.rabbitmq().SerializeAsString());
  };
  return use(a) == use(b);
}

std::string CredentialOf(const internal::v1::EndpointSecrets& secrets,
                         std::string_view path) {
  const auto found = secrets.credentials().find(std::string(path));
  return found == secrets.credentials().end() ? "" : found->second;
}

absl::StatusOr<std::string> RequireCredential(const Draft& draft,
                                              std::string_view path) {
  std::string credential = CredentialOf(draft.secrets, path);
  if (!credential.empty()) return credential;
  return Invalid(
      "{}: is required, and must be given again when the destination changes",
      path);
}

void RevealCredentials(const internal::v1::EndpointSecrets& secrets,
                       Endpoint& endpoint) {
  for (const Slot& slot : kSlots) {
    if (std::string* field = slot.in(endpoint))
      *field = CredentialOf(secrets, slot.path);
  }
}

absl::Status TidyLine(std::string_view field, std::string& text,
                      size_t max_bytes, bool required) {
  text = std::string(Trim(text));
  if (required && text.empty()) return Invalid("{}: is required", field);
  if (std::ranges::any_of(text, absl::ascii_iscntrl))
    return Invalid("{}: contains a line break or other control character",
                   field);
  return CheckText(field, text, max_bytes);
}

}  // namespace postern::kinds
