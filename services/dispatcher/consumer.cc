#include "services/dispatcher/consumer.h"

#include <absl/time/time.h>

#include <set>
#include <utility>
#include <vector>

#include "libs/common/domain/access/access.h"
#include "libs/common/domain/policy/attempt.h"
#include "libs/common/domain/policy/endpoint_state.h"
#include "libs/common/platform/db/database.h"
#include "libs/common/platform/proto_time.h"
#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"
#include "libs/common/store/entry_key.h"
#include "libs/common/store/queue/entry.h"
#include "libs/common/store/queue/leases.h"
#include "libs/common/store/queue/writer.h"
#include "services/dispatcher/lease_names.h"
#include "services/dispatcher/settler.h"

namespace postern::dispatcher {
namespace {

bool MayConsume(const v1::Key& caller, const policy::EndpointState& state) {
  return access::May(caller, access::Action::kConsume,
                     access::Endpoint{state.tenant_key, state.kind});
}

template <typename Response>
absl::StatusOr<Response> EndLeases(const Consumer& consumer,
                                   const auto& request,
                                   const Settler::Apply& apply) {
  ASSIGN_OR_RETURN(const std::vector<EntryKey> keys,
                   ParseLeases(request.leases()));
  const auto may = [&](const policy::EndpointState& state) {
    return MayConsume(consumer.caller, state);
  };
  ASSIGN_OR_RETURN(const Settler::Result result,
                   consumer.dispatcher.settler.Settle(keys, may, apply));
  Response response;
  for (int i = 0; i < request.leases_size(); ++i) {
    if (!result.applied[i]) response.add_lost(request.leases(i));
  }
  return response;
}

}  // namespace

absl::StatusOr<v1::AckResponse> Consumer::Ack(
    const v1::AckRequest& request) const {
  const auto deliver = [](size_t, queue::Entry entry, queue::Writer& writer,
                          absl::Time now) {
    writer.StateOf(entry).OnSuccess(now);
    policy::Attempt attempt{.duration = now - entry.leased_at};
    writer.Deliver(std::move(entry), std::move(attempt));
    return Ending::kDelivered;
  };
  return EndLeases<v1::AckResponse>(*this, request, deliver);
}

absl::StatusOr<v1::FailResponse> Consumer::Fail(
    const v1::FailRequest& request) const {
  const auto fail = [&](size_t, queue::Entry entry, queue::Writer& writer,
                        absl::Time now) {
    // An error may quote the payload, so it is dropped if that has fields to
    // redact.
    policy::Attempt attempt{.duration = now - entry.leased_at,
                            .error = entry.redacted || request.error().empty()
                                         ? "the listener failed it"
                                         : Abridge(request.error(), 500)};
    writer.StateOf(entry).OnFailure(0, attempt.error, now);
    if (request.permanent()) {
      writer.Reject(std::move(entry), std::move(attempt));
    } else {
      writer.Fail(std::move(entry), std::move(attempt));
    }
    return Ending::kFailed;
  };
  return EndLeases<v1::FailResponse>(*this, request, fail);
}

absl::StatusOr<v1::ReleaseResponse> Consumer::Release(
    const v1::ReleaseRequest& request) const {
  const auto put_back = [](size_t, queue::Entry entry, queue::Writer& writer,
                           absl::Time) {
    writer.Put(std::move(entry), Stage::kReady);
    return Ending::kReturned;
  };
  return EndLeases<v1::ReleaseResponse>(*this, request, put_back);
}

absl::StatusOr<v1::ExtendResponse> Consumer::Extend(
    const v1::ExtendRequest& request) const {
  ASSIGN_OR_RETURN(const std::vector<EntryKey> keys,
                   ParseLeases(request.leases()));
  ASSIGN_OR_RETURN(const absl::Duration length,
                   LeaseLength(request, dispatcher.settings));
  return dispatcher.db.Transact(
      [&](db::Transaction& tx) -> absl::StatusOr<v1::ExtendResponse> {
        ASSIGN_OR_RETURN(queue::Writer locked,
                         queue::Writer::Open(tx, dispatcher.defaults, keys));
        std::vector<EntryKey> allowed = keys;
        std::erase_if(allowed, [&](const EntryKey& key) {
          return !locked.states().contains(key.endpoint) ||
                 !MayConsume(caller, locked.StateOf(key));
        });
        ASSIGN_OR_RETURN(const std::set<EntryKey> extended,
                         queue::ExtendLeases(tx, allowed, length));

        v1::ExtendResponse response;
        for (int i = 0; i < request.leases_size(); ++i) {
          if (!extended.contains(keys[i])) response.add_lost(request.leases(i));
        }
        if (!extended.empty())
          response.set_allocated_lease_ends_at(NewTimestamp(tx.now() + length));
        return response;
      });
}

}  // namespace postern::dispatcher
