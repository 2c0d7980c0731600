#include "services/dispatcher/recipient.h"

#include <functional>
#include <utility>

#include "libs/common/domain/kinds/kinds.h"
#include "libs/common/platform/status.h"

namespace postern::dispatcher {

absl::StatusOr<std::shared_ptr<Recipient>> Recipient::Of(
    const Dispatcher& dispatcher, queue::Candidate& candidate,
    const policy::EndpointState& state, absl::Time now) {
  const kinds::Kind& kind = kinds::Of(state.kind);
  if (kind.make_renderer == nullptr)
    return absl::FailedPreconditionError(
        fmt::format("nothing can be sent to {}", kind.noun));
  auto recipient = std::make_shared<Recipient>(
      candidate.id, candidate.tenant_key, &kind, std::move(candidate.endpoint));
  recipient->endpoint.set_kind(kind.number);
  // Every change seals the secrets anew.
  recipient->version = std::hash<std::string>()(candidate.sealed_secrets);
  recipient->now = now;
  ASSIGN_OR_RETURN(recipient->secrets,
                   Annotate("its secrets cannot be opened",
                            kinds::OpenSecrets(dispatcher.keyring, candidate.id,
                                               candidate.sealed_secrets)));
  // An endpoint's timeout may date from when leases were longer.
  const absl::Duration lease = dispatcher.settings.stranded_after;
  const absl::Duration timeout = state.policy.request_timeout;
  recipient->timeout = timeout < lease ? timeout : lease * 0.9;
  recipient->renderer = kind.make_renderer(recipient->destination());
  return recipient;
}

}  // namespace postern::dispatcher
