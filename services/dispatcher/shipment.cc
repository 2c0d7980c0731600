#include "services/dispatcher/shipment.h"

#include <spdlog/spdlog.h>

#include <utility>
#include <vector>

#include "libs/common/domain/audit/format.h"
#include "libs/common/domain/kinds/connection.h"
#include "libs/common/domain/kinds/kinds.h"
#include "libs/common/platform/status.h"
#include "libs/common/store/audit_log/streams.h"
#include "libs/common/store/queue/entry.h"
#include "postern/v1/audit.pb.h"

namespace postern::dispatcher {
namespace {

constexpr size_t kMostConnectionCost = 2 << 20;
// As LeaseRequest.max_bytes counts.
constexpr int64_t kRequestOverhead = 1 << 10;

// At everyday rates this puts several batches' outcomes in one transaction.
constexpr int kReportDelayMs = 100;
constexpr Capacity kAmple{.requests = 256, .bytes = 4 << 20};

class StoredSources final : public kinds::Sources {
 public:
  explicit StoredSources(Dispatcher& dispatcher) : dispatcher_(dispatcher) {}

  absl::StatusOr<std::vector<v1::AuditEntry>> ReadAuditEntries(
      const audit::ChainId& chain, int64_t first, int64_t last) override {
    return dispatcher_.db.Transact([&](db::Transaction& tx) {
      return audit_log::ReadBatch(tx, dispatcher_.keyring, chain, first, last);
    });
  }

 private:
  Dispatcher& dispatcher_;
};

}  // namespace

bool Shipment::Admit(const Recipient& recipient) {
  if (!free_.extended && kinds::NeedsExtendedSender(recipient.secrets))
    return false;
  if (const auto found = admitted_.find(recipient.id); found != admitted_.end())
    return found->second.version == recipient.version;
  const size_t cost = kinds::ConnectionCost(recipient.endpoint);
  if (connection_cost_ + cost > kMostConnectionCost) return false;
  connection_cost_ += cost;
  admitted_.emplace(recipient.id, Admitted{recipient.version, cost > 0});
  return true;
}

void Shipment::Add(Recipient& recipient, const queue::Lease& lease,
                   absl::Duration age) {
  internal::v1::SignedRequest request;
  wire::Webhook webhook = lease.webhook;
  *request.mutable_lease() = dispatcher_.tracer.KeyOf(lease);
  const std::string traceparent = Tracer::ParentForReceiver(request.lease());
  if (!traceparent.empty()) webhook.traceparent = traceparent;
  request.set_delivery_id(webhook.id.ToString());
  request.set_timeout_ms(
      static_cast<int>(absl::ToInt64Milliseconds(recipient.timeout)));
  request.set_lease_used_ms(static_cast<int>(absl::ToInt64Milliseconds(age)));
  // An outcome takes up the sender's room until it is reported.
  if (!lease.awaited && free_.requests > kAmple.requests &&
      free_.bytes > kAmple.bytes)
    request.set_report_delay_ms(kReportDelayMs);
  request.set_discard_response(!recipient.kind->reads_responses &&
                               !KeepsResponse(*recipient.kind, lease.redacted));

  StoredSources sources(dispatcher_);
  const absl::Status rendered =
      recipient.renderer->Render(webhook, sources, request);
  if (absl::IsOutOfRange(rendered))
    return reports_.Add(lease, internal::v1::Outcome::UNFIT, Message(rendered));
  if (!rendered.ok())
    return spdlog::error("{}: waits for its lease to run out: {}",
                         request.delivery_id(), Message(rendered));

  --free_.requests;
  free_.bytes -= std::ssize(request.body()) + kRequestOverhead;
  *response_.add_requests() = std::move(request);
  if (!std::exchange(admitted_.at(recipient.id).lacks_connection, false))
    return;
  internal::v1::Connection& connection = *response_.add_connections();
  connection = kinds::ConnectionOf(recipient.id, recipient.destination());
  connection.set_tenant_hash(queue::TenantHash(recipient.tenant_key));
}

}  // namespace postern::dispatcher
