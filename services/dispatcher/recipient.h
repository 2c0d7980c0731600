#pragma once

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include <memory>
#include <string>

#include "libs/common/domain/events/subscription.h"
#include "libs/common/domain/ids.h"
#include "libs/common/domain/kinds/kind.h"
#include "libs/common/domain/policy/endpoint_state.h"
#include "libs/common/store/queue/leases.h"
#include "postern/internal/v1/secrets.pb.h"
#include "postern/v1/endpoint.pb.h"
#include "services/dispatcher/dispatcher.h"

namespace postern::dispatcher {

// An endpoint as it was when some of its deliveries were leased.
struct Recipient {
  // Opens a candidate's secrets. An error is Postern's fault, not the
  // receiver's.
  static absl::StatusOr<std::shared_ptr<Recipient>> Of(
      const Dispatcher& dispatcher, queue::Candidate& candidate,
      const policy::EndpointState& state, absl::Time now);

  kinds::Destination destination() const { return {endpoint, secrets, now}; }

  EndpointId id = 0;
  std::string tenant_key;
  const kinds::Kind* kind = nullptr;
  v1::Endpoint endpoint;
  internal::v1::EndpointSecrets secrets;
  // Changes with its settings.
  size_t version = 0;
  absl::Time now;
  absl::Duration timeout;
  events::TypeSet only_types;
  // One thread at a time may use it.
  std::unique_ptr<kinds::Renderer> renderer;
};

}  // namespace postern::dispatcher
