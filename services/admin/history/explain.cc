#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <vector>

#include "libs/common/domain/access/access.h"
#include "libs/common/domain/access/redact.h"
#include "libs/common/domain/events/subscription.h"
#include "libs/common/domain/events/types.h"
#include "libs/common/domain/ids.h"
#include "libs/common/domain/tenant.h"
#include "libs/common/platform/db/database.h"
#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"
#include "libs/common/store/deliveries/search.h"
#include "libs/common/store/endpoints/endpoints.h"
#include "libs/common/store/endpoints/search.h"
#include "libs/common/store/endpoints/subscriptions.h"
#include "libs/common/store/entry_key.h"
#include "libs/common/store/event_log/search.h"
#include "libs/common/store/monitoring/status.h"
#include "libs/common/store/outbox/outbox.h"
#include "libs/common/store/queue/measure.h"
#include "services/admin/endpoints/lookup.h"
#include "services/admin/history/filter.h"
#include "services/admin/history/history_api.h"
#include "services/admin/history/scan.h"
#include "services/admin/history/urls.h"
#include "services/admin/history/verdict.h"
#include "services/admin/paging.h"

namespace postern::admin {
namespace {

using access::Action;

absl::StatusOr<EventFacts> Investigate(db::Transaction& tx, const Call& call,
                                       const Filter& filter,
                                       const event_log::StoredEvent& stored) {
  EventFacts event{stored};
  ASSIGN_OR_RETURN(event.shown, ShowEvent(tx, call, stored));
  ASSIGN_OR_RETURN(event.obstacle,
                   outbox::FindObstacle(tx, filter.environment, stored.id));
  if (!call.May(Action::kInspect, filter.ResourceOf(stored)))
    event.obstacle.error.clear();
  // The event ahead may be of a type that is not for customers.
  if (access::IsCustomer(call.caller)) event.obstacle.behind.reset();
  return event;
}

absl::StatusOr<DeliveryFacts> Investigate(
    db::Transaction& tx, const Call& call,
    const deliveries::StoredDelivery& stored) {
  DeliveryFacts delivery{stored};
  ASSIGN_OR_RETURN(const v1::Delivery shown, ShowDelivery(tx, call, stored, 1));
  if (!shown.attempts().empty()) delivery.last_attempt = shown.attempts(0);
  if (stored.In(Stage::kBlocked) && !access::IsCustomer(call.caller)) {
    ASSIGN_OR_RETURN(delivery.behind, queue::FindAhead(tx, stored));
  }
  return delivery;
}

absl::StatusOr<v1::Verdict> VerdictFor(db::Transaction& tx, const Call& call,
                                       const Filter& filter,
                                       const endpoints::Record& endpoint,
                                       const EventFacts& event) {
  const auto stored = FindDelivery(tx, filter, {event.id, endpoint.id});
  if (absl::IsNotFound(stored.status())) {
    ASSIGN_OR_RETURN(const events::Subscription subscription,
                     endpoints::SubscriptionOf(tx, endpoint));
    return JudgeMissing(endpoint, subscription, event);
  }
  RETURN_IF_ERROR(stored.status());
  ASSIGN_OR_RETURN(const DeliveryFacts delivery,
                   Investigate(tx, call, *stored));
  v1::Verdict verdict = JudgeDelivery(endpoint, delivery, tx.now());
  if (!delivery.entry && delivery.attempts > 0) {
    ASSIGN_OR_RETURN(const UrlHistory urls,
                     UrlHistory::Read(tx, call, endpoint));
    verdict.set_attempt_url(urls.UrlOf(delivery.last_attempt));
  }
  return verdict;
}

// An event's id comes back with no endpoint.
absl::StatusOr<DeliveryId> ParseSubject(std::string_view text) {
  if (Trim(text).starts_with("dlv_")) return DeliveryId::Parse(text);
  ASSIGN_OR_RETURN(const EventId event, EventId::Parse(text));
  return DeliveryId{event};
}

// Whoever operates the installation is told if the event is in another
// environment.
absl::StatusOr<event_log::StoredEvent> Locate(db::Transaction& tx,
                                              const Call& call,
                                              const Filter& filter,
                                              const EventId& id) {
  auto found = FindEvent(tx, filter, id.ToString());
  if (!absl::IsNotFound(found.status()) ||
      !call.May(Action::kRead, access::Installation{}))
    return found;
  ASSIGN_OR_RETURN(const auto anywhere,
                   event_log::Read(tx, std::array{Position{id}}));
  if (anywhere.empty()) return found;
  const std::string_view environment = EnvironmentOf(anywhere[0].tenant_key);
  if (environment == filter.environment) return found;
  ASSIGN_OR_RETURN(const auto unheard, monitoring::FindUnheardEnvironments(tx));
  return absl::NotFoundError(fmt::format(
      "id: {} is in the environment \"{}\"{}, and this key is for \"{}\"",
      id.ToString(), environment,
      std::ranges::count(unheard, environment) > 0
          ? ", which has no endpoint and no key"
          : "",
      filter.environment));
}

}  // namespace

absl::StatusOr<v1::ExplainEventResponse> ExplainEvent(
    const Call& call, const v1::ExplainEventRequest& request) {
  ASSIGN_OR_RETURN(const int size, PageSize(request.page_size()));
  const absl::StatusOr<EndpointId> after =
      request.page_token().empty() ? 0 : ParseId("", request.page_token());
  if (!after.ok()) return BadPageToken();
  ASSIGN_OR_RETURN(const DeliveryId subject,
                   Annotate("id", ParseSubject(request.id())));

  return call.db.Transact([&](db::Transaction& tx)
                              -> absl::StatusOr<v1::ExplainEventResponse> {
    ASSIGN_OR_RETURN(const Filter filter, Filter::For(tx, call));
    ASSIGN_OR_RETURN(const event_log::StoredEvent stored,
                     Locate(tx, call, filter, subject.event));
    ASSIGN_OR_RETURN(const EventFacts event,
                     Investigate(tx, call, filter, stored));
    v1::ExplainEventResponse response;
    response.set_state(event.state);
    response.set_summary(Summarize(event));

    std::vector<std::string> could_match;
    if (!events::IsDirectType(event.type))
      could_match = filter.AudienceOf(TenantOf(event.tenant_key));
    ASSIGN_OR_RETURN(
        std::vector<EndpointId> ids,
        endpoints::ListAudience(
            tx, event.id, could_match,
            subject.endpoint > 0 ? subject.endpoint - 1 : *after, size + 1));
    if (subject.endpoint != 0)
      std::erase_if(ids, [&](EndpointId id) { return id != subject.endpoint; });
    if (DropSpare(ids, size))
      response.set_next_page_token(FormatId("", ids.back()));
    for (const EndpointId id : ids) {
      ASSIGN_OR_RETURN(std::optional<endpoints::Record> record,
                       ReadVisible(tx, call, id));
      if (!record) continue;
      // A verdict quotes the endpoint, so it is given only what the caller
      // may see.
      access::Redact(call.caller, record->resource(), record->endpoint);
      v1::Verdict& verdict = *response.add_verdicts();
      ASSIGN_OR_RETURN(verdict, VerdictFor(tx, call, filter, *record, event));
      verdict.set_endpoint_id(FormatEndpointId(id));
      verdict.set_url(record->endpoint.url());
    }
    if (subject.endpoint != 0 && response.verdicts().empty())
      return absl::NotFoundError("id: there is no delivery " +
                                 subject.ToString());
    return response;
  });
}

}  // namespace postern::admin
