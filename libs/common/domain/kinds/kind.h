#pragma once

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "libs/common/domain/audit/format.h"
#include "libs/common/domain/guard/guard.h"
#include "libs/common/domain/kinds/features.h"
#include "libs/common/domain/policy/attempt.h"
#include "libs/common/domain/policy/policy.h"
#include "libs/common/domain/wire/request.h"
#include "libs/common/platform/status.h"
#include "postern/internal/v1/lease.pb.h"
#include "postern/internal/v1/secrets.pb.h"
#include "postern/v1/audit.pb.h"
#include "postern/v1/endpoint.pb.h"
#include "postern/v1/key.pb.h"

// Everything that differs between kinds of endpoint. A kind is one folder here
// and one line in kinds.cc.

namespace postern::kinds {

// What a kind may ask the dispatcher for, when a delivery's body is not its
// event's payload.
class Sources {
 public:
  virtual ~Sources() = default;

  // The entries of a chain from `first` to `last`, with their personal fields.
  virtual absl::StatusOr<std::vector<v1::AuditEntry>> ReadAuditEntries(
      const audit::ChainId& chain, int64_t first, int64_t last) = 0;
};

// An endpoint as it is at the time of a lease.
struct Destination {
  const v1::Endpoint& endpoint;
  const internal::v1::EndpointSecrets& secrets;
  absl::Time now;
};

// Turns one endpoint's deliveries into requests. It serves one lease, and is
// called outside any transaction. Not thread-safe.
class Renderer {
 public:
  virtual ~Renderer() = default;

  // Fills in where the request goes, its headers and its body. OUT_OF_RANGE
  // means that the destination can never take this delivery.
  virtual absl::Status Render(const wire::Webhook& webhook, Sources& sources,
                              internal::v1::SignedRequest& request) = 0;
};

template <typename OneRenderer>
std::unique_ptr<Renderer> Make(const Destination& destination) {
  return std::make_unique<OneRenderer>(destination);
}

// A new or changed endpoint, before it is stored.
struct Draft {
  v1::Endpoint& endpoint;
  internal::v1::EndpointSecrets& secrets;
  // Null if the change leaves its URLs and `internal` alone, which then are not
  // judged again.
  const guard::AddressGuard* guard;
};

enum class Audience : uint8_t {
  kCustomers,  // Portals see such an endpoint, unless it is internal.
  kTenants,    // A tenant's key can manage one, but portals do not see it.
  kHost,       // It is part of the host's own system.
};

struct Kind {
  v1::Endpoint::Kind number;
  // For messages, such as "a pull endpoint".
  std::string_view noun;

  Audience audience = Audience::kHost;
  // What making or changing one needs, beside MANAGE_ENDPOINTS.
  v1::Key::Permission also_needs = v1::Key::PERMISSION_UNSPECIFIED;
  // It always has `all_tenants`.
  bool for_all_tenants = false;
  // Listeners claim its deliveries. Otherwise senders lease them.
  bool pulled = false;
  // It has a secret and a signing key, which are sealed.
  bool signs = false;
  // What the receiver answers is stored.
  bool keeps_responses = false;
  // `interpret` needs the answer's body, even if that is not stored.
  bool reads_responses = false;
  // Fields of postern.v1.Endpoint that no other kind has, and that never
  // change.
  std::span<const std::string_view> exclusive_fields;
  // Fields that only some kinds have, and that can change. They are stored
  // together, in one column.
  std::span<const std::string_view> option_fields;
  std::span<const Feature> features;

  // Fills in what the kind implies, moves its own secrets out of the endpoint,
  // and refuses what it does not take. An error names the field.
  absl::Status (*configure)(const Draft& draft) = nullptr;
  // Judges the headers in `secrets` as ones that a transformation adds. Null if
  // a transformation can change only the payload.
  absl::Status (*check_headers)(const v1::Endpoint& endpoint,
                                const internal::v1::EndpointSecrets& secrets) =
      nullptr;
  // Puts the kind's own secrets back, for an export. May be null.
  void (*reveal)(const internal::v1::EndpointSecrets& secrets,
                 v1::Endpoint& endpoint) = nullptr;
  // Changes the installation's policy before the endpoint's overrides apply.
  // May be null.
  void (*adjust_defaults)(policy::Policy& defaults) = nullptr;
  // These two are null if senders cannot serve it. The renderer keeps nothing
  // of `destination`.
  std::unique_ptr<Renderer> (*make_renderer)(const Destination& destination) =
      nullptr;
  policy::Attempt (*interpret)(const internal::v1::Outcome& outcome,
                               absl::Time now) = nullptr;
  // The body that history shows for a delivery. Null if it shows none.
  std::string (*show_body)(const v1::Endpoint& endpoint,
                           const wire::Webhook& webhook) = nullptr;
  // The same for its headers, with all that is secret masked.
  std::vector<std::string> (*show_headers)(
      const Destination& destination, const wire::Webhook& webhook) = nullptr;
};

// For a kind's checks: refuses the first of `fields` that is given.
inline absl::Status CheckAbsent(
    const Kind& kind,
    std::initializer_list<std::pair<std::string_view, bool>> fields) {
  for (const auto& [name, given] : fields) {
    if (given) return Invalid("{}: {} has none", name, kind.noun);
  }
  return absl::OkStatus();
}

}  // namespace postern::kinds
