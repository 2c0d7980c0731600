#include "services/admin/history/verdict.h"

#include <absl/strings/str_join.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

#include "libs/common/domain/events/filters.h"
#include "libs/common/domain/kinds/kinds.h"
#include "libs/common/domain/policy/blocker.h"
#include "libs/common/domain/policy/health.h"
#include "libs/common/domain/tenant.h"
#include "libs/common/platform/proto_time.h"
#include "libs/common/platform/text.h"
#include "libs/common/store/entry_key.h"
#include "postern/v1/endpoint.pb.h"

namespace postern::admin {
namespace {

using policy::Blocker;
using v1::Delivery;
using v1::Verdict;

std::string Text(absl::Time time) {
  return absl::FormatTime("%Y-%m-%dT%H:%M:%SZ", time, absl::UTCTimeZone());
}

Verdict Because(Verdict::Reason reason, std::string detail,
                absl::Time time = policy::kNever) {
  Verdict verdict;
  verdict.set_reason(reason);
  verdict.set_detail(std::move(detail));
  verdict.set_allocated_time(NewTimestamp(time));
  return verdict;
}

Verdict OfEvent(const EventFacts& event) {
  const std::string error =
      event.obstacle.error.empty()
          ? ""
          : "; fan-out failed with " + event.obstacle.error;
  switch (event.state) {
    case v1::Event::SCHEDULED:
      return Because(Verdict::NOT_DUE,
                     "not due until " + Text(event.deliver_at),
                     event.deliver_at);
    case v1::Event::WAITING:
      return Because(Verdict::NOT_RELAYED,
                     "not relayed yet" + error +
                         (event.obstacle.behind
                              ? "; behind " + event.obstacle.behind->ToString()
                              : ""));
    case v1::Event::DEAD_LETTERED:
      return Because(Verdict::DEAD_LETTERED,
                     "a dead letter until it is requeued" + error);
    case v1::Event::DISCARDED:
      return Because(Verdict::DISCARDED, "discarded before it was relayed");
    default:
      return Because(Verdict::REASON_UNSPECIFIED, "relayed");
  }
}

// A filter on a redacted field is passed over, or its verdict would confirm a
// guess.
std::optional<std::string> FailedPointer(events::PayloadFilters filters,
                                         const v1::Event& event) {
  std::erase_if(filters, [&](const events::PayloadFilter& filter) {
    return std::ranges::any_of(event.redact(), [&](const std::string& hidden) {
      return (filter.pointer + "/").starts_with(hidden + "/");
    });
  });
  if (filters.empty()) return std::nullopt;
  const events::PayloadFilter* failed =
      events::PayloadValues(event.payload(),
                            std::array{&std::as_const(filters)})
          .FirstFailed(filters);
  if (failed == nullptr) return std::nullopt;
  return failed->pointer;
}

Verdict Hidden(const std::string& type) {
  return Because(Verdict::TYPE_HIDDEN,
                 "the endpoint gets only types that the catalogue marks for "
                 "customers, and " +
                     type + " is not one, or was not then");
}

std::string_view ScopeName(std::string_view scope) {
  if (scope.empty()) return "installation";
  return TenantOf(scope).empty() ? "environment" : "tenant";
}

std::string_view ExhaustionCause(Delivery::ExhaustedReason reason) {
  if (reason == Delivery::EVENT_EXPIRED) return "the event expired";
  if (reason == Delivery::TOO_OLD) return "it had waited for max_delivery_age";
  if (reason == Delivery::REJECTED) return "a listener rejected it";
  if (reason == Delivery::UNFIT) return "its destination can never take it";
  return reason == Delivery::GAVE_UP ? "the endpoint had failed for too long"
                                     : "it ran out of attempts";
}

Verdict OfSettled(const endpoints::Record& endpoint,
                  const DeliveryFacts& delivery) {
  const absl::Time time = delivery.settled_at;
  if (delivery.state == Delivery::DELIVERED) {
    const int code = delivery.last_attempt.status_code();
    return Because(
        Verdict::DELIVERED,
        code == 0
            ? fmt::format("acknowledged by {} at {}",
                          kinds::Of(endpoint.endpoint.kind()).pulled
                              ? "a listener"
                              : "its destination",
                          Text(time))
            : fmt::format("delivered at {} with HTTP {}", Text(time), code),
        time);
  }
  if (delivery.exhausted_reason == Delivery::TYPE_HIDDEN)
    return Hidden(delivery.type);
  if (delivery.exhausted_reason == Delivery::ENDPOINT_DELETED)
    return Because(Verdict::ENDPOINT_DELETED, "the endpoint was deleted");
  if (delivery.exhausted_reason == Delivery::CANCELLED)
    return Because(
        Verdict::CANCELLED,
        "the endpoint's transformation cancelled it at " + Text(time), time);
  if (delivery.exhausted_reason == Delivery::DISCARDED)
    return Because(Verdict::DISCARDED, "discarded at " + Text(time), time);
  return Because(Verdict::EXHAUSTED,
                 fmt::format("exhausted at {}: {}", Text(time),
                             ExhaustionCause(delivery.exhausted_reason)),
                 time);
}

// A blocker that needs a person.
std::optional<Verdict> OfStopped(const endpoints::Record& endpoint,
                                 Blocker::Cause cause) {
  switch (cause) {
    case Blocker::kDeleted:
      return Because(Verdict::ENDPOINT_DELETED, "the endpoint was deleted");
    case Blocker::kPaused:
      if (endpoint.endpoint.status() == v1::Endpoint::DISABLED)
        return Because(Verdict::DISABLED, "the endpoint is disabled");
      return Because(Verdict::PAUSED, "the endpoint is paused");
    case Blocker::kHeld:
      return Because(Verdict::HELD,
                     fmt::format("the {} has been held since {}",
                                 ScopeName(endpoint.hold->scope),
                                 Text(endpoint.hold->held_at)),
                     endpoint.hold->held_at);
    case Blocker::kGone:
      return Because(Verdict::GONE,
                     "the endpoint answered 410, and gets nothing until its "
                     "health is reset");
    default:
      return std::nullopt;
  }
}

Verdict Behind(const std::optional<DeliveryId>& ahead) {
  if (!ahead)
    return Because(Verdict::BEHIND,
                   "behind a delivery that has the same ordering key");
  Verdict verdict =
      Because(Verdict::BEHIND, "behind " + ahead->ToString() +
                                   ", which has the same ordering key");
  verdict.set_behind(ahead->ToString());
  return verdict;
}

// What needs a person comes before what time will mend.
Verdict OfUnsettled(const endpoints::Record& endpoint,
                    const DeliveryFacts& delivery, absl::Time now) {
  const bool pulled = kinds::Of(endpoint.endpoint.kind()).pulled;
  if (delivery.In(Stage::kLeased))
    return Because(Verdict::IN_FLIGHT,
                   pulled ? "a listener has it" : "being sent now");

  const std::optional<Blocker> blocker =
      policy::FindBlocker(endpoint.state, endpoint.hold.has_value(), now);
  if (const auto stopped =
          blocker ? OfStopped(endpoint, blocker->cause) : std::nullopt)
    return *stopped;
  if (delivery.In(Stage::kBlocked)) return Behind(delivery.behind);
  if (blocker && blocker->cause == Blocker::kBreaker) {
    return Because(Verdict::BREAKER_OPEN,
                   fmt::format("the breaker is open until {}, after {}",
                               Text(blocker->until),
                               endpoint.endpoint.health().last_error()),
                   blocker->until);
  }
  if (delivery.In(Stage::kWaiting)) {
    return Because(
        delivery.last_attempt.refused() ? Verdict::REFUSED : Verdict::FAILED,
        "to be retried at " + Text(delivery.next_attempt_at),
        delivery.next_attempt_at);
  }
  if (blocker && blocker->cause == Blocker::kRest) {
    return Because(
        Verdict::QUEUED,
        "ready, but the endpoint rests until " + Text(blocker->until),
        blocker->until);
  }
  const policy::EndpointState& state = endpoint.state;
  return Because(
      Verdict::QUEUED,
      fmt::format("ready, and waiting for a {}{}{}",
                  pulled ? "listener" : "sender",
                  state.policy.rate_limit > 0 ? " or the rate limit" : "",
                  state.tenant_rate_clock != policy::kNever
                      ? " or its tenant's rate limit"
                      : ""));
}

}  // namespace

std::string Summarize(const EventFacts& event) {
  const std::string& source = event.shown.source();
  const std::string& violation = event.shown.schema_violation();
  return OfEvent(event).detail() +
         (violation.empty() || !event.obstacle.error.empty()
              ? ""
              : "; it does not fit its schema: " + violation) +
         (source.empty() ? "" : "; it came from the source " + source);
}

Verdict JudgeMissing(const endpoints::Record& endpoint,
                     const events::Subscription& subscription,
                     const EventFacts& event) {
  if (!subscription.Subscribes(event.type)) {
    return Because(Verdict::TYPE_NOT_SUBSCRIBED,
                   "the endpoint does not subscribe to " + event.type);
  }
  if (!events::Includes(subscription.only_types, event.type))
    return Hidden(event.type);
  if (!events::Hears(subscription.channels, event.channels)) {
    return Because(Verdict::OTHER_CHANNEL,
                   "the event has none of the endpoint's channels, which are " +
                       absl::StrJoin(subscription.channels, ", "));
  }
  if (const auto pointer = FailedPointer(subscription.filters, event.shown)) {
    return Because(
        Verdict::FILTERED,
        fmt::format("the payload is filtered out by its value at \"{}\"",
                    Printable(*pointer)));
  }
  if (endpoint.endpoint.status() == v1::Endpoint::DISABLED)
    return Because(Verdict::DISABLED, "the endpoint is disabled");
  if (event.state != v1::Event::RELAYED) return OfEvent(event);
  if (event.recalled)
    return Because(Verdict::DISCARDED,
                   "discarded after it was relayed, so no backfill sends it");
  const absl::Time created_at = FromProto(endpoint.endpoint.created_at());
  if (created_at > std::max(event.id.time(), event.deliver_at)) {
    return Because(Verdict::CREATED_LATER,
                   "the endpoint was created later, at " + Text(created_at),
                   created_at);
  }
  return Because(Verdict::MISSED,
                 "the endpoint was disabled or had other types, channels or "
                 "filters then, or the delivery has been pruned");
}

Verdict JudgeDelivery(const endpoints::Record& endpoint,
                      const DeliveryFacts& delivery, absl::Time now) {
  Verdict verdict = delivery.entry ? OfUnsettled(endpoint, delivery, now)
                                   : OfSettled(endpoint, delivery);
  verdict.set_delivery_id(
      DeliveryId{delivery.event, delivery.endpoint}.ToString());
  if (const v1::Attempt& last = delivery.last_attempt; !last.error().empty()) {
    *verdict.mutable_detail() += fmt::format(
        "; attempt {} {} {}", last.number(),
        last.refused() ? "was refused by the address guard:" : "failed with",
        last.error());
  }
  return verdict;
}

}  // namespace postern::admin
