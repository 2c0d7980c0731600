#include "services/admin/history/request.h"

#include <array>
#include <optional>
#include <string>

#include "libs/common/domain/access/access.h"
#include "libs/common/domain/kinds/kinds.h"
#include "libs/common/platform/proto_time.h"
#include "libs/common/platform/status.h"
#include "libs/common/store/deliveries/transformed.h"
#include "libs/common/store/event_log/search.h"
#include "services/admin/endpoints/lookup.h"
#include "services/admin/history/scan.h"
#include "services/admin/history/urls.h"

namespace postern::admin {
namespace {

// Only an attempt that was answered is known to have been sent.
void AddHeaders(const endpoints::Record& record,
                const internal::v1::EndpointSecrets& secrets,
                const wire::Webhook& webhook, v1::Delivery& delivery) {
  const auto show = kinds::Of(record.endpoint.kind()).show_headers;
  for (v1::Attempt& attempt : *delivery.mutable_attempts()) {
    const absl::Time time = FromProto(attempt.started_at());
    if (show == nullptr || attempt.status_code() == 0 ||
        time < FromProto(record.endpoint.updated_at()))
      continue;
    for (std::string& header : show({record.endpoint, secrets, time}, webhook))
      attempt.add_request_headers(std::move(header));
  }
}

}  // namespace

absl::Status AddRequest(db::Transaction& tx, const Call& call,
                        const deliveries::StoredDelivery& stored,
                        v1::Delivery& delivery) {
  ASSIGN_OR_RETURN(const std::optional<endpoints::Record> record,
                   ReadVisible(tx, call, stored.endpoint));
  if (!record) return absl::OkStatus();
  const bool inspects = call.May(access::Action::kInspect, record->resource());
  if (inspects) delivery.set_url(record->endpoint.url());
  ASSIGN_OR_RETURN(const UrlHistory urls, UrlHistory::Read(tx, call, *record));
  for (v1::Attempt& attempt : *delivery.mutable_attempts())
    attempt.set_url(urls.UrlOf(attempt));

  const auto show_body = kinds::Of(stored.kind).show_body;
  if (show_body == nullptr) return absl::OkStatus();
  const std::array where{stored.where()};
  ASSIGN_OR_RETURN(const auto events, event_log::Read(tx, where));
  if (events.empty()) return absl::OkStatus();
  ASSIGN_OR_RETURN(const v1::Event event, ShowEvent(tx, call, events.front()));
  wire::Webhook webhook{.id = {stored.event, stored.endpoint},
                        .sequence = stored.sequence,
                        .bare_payload = stored.bare_payload,
                        .event_id_as_id = stored.event_id_as_id,
                        .type = event.type(),
                        .tenant = event.tenant(),
                        .idempotency_key = event.idempotency_key(),
                        .traceparent = event.traceparent(),
                        .payload = event.payload()};

  const auto secrets =
      kinds::OpenSecrets(call.keyring, record->id, record->sealed_secrets);
  ASSIGN_OR_RETURN(auto found, deliveries::ReadTransformations(tx, where));
  const deliveries::Transformation& made =
      found[{stored.endpoint, stored.sequence}];
  delivery.set_transformed(made.marked);
  if (made.result && inspects && !events.front().redacted) {
    webhook.Become(*made.result);
  } else if (made.marked ||
             (secrets.ok() && made.IsDue(record->endpoint, *secrets))) {
    return absl::OkStatus();
  }
  delivery.set_request_body(show_body(record->endpoint, webhook));
  if (inspects && secrets.ok())
    AddHeaders(*record, *secrets, webhook, delivery);
  return absl::OkStatus();
}

}  // namespace postern::admin
