#pragma once

#include <absl/time/time.h>

#include <optional>
#include <string>

#include "libs/common/domain/events/subscription.h"
#include "libs/common/domain/ids.h"
#include "libs/common/store/deliveries/search.h"
#include "libs/common/store/endpoints/endpoints.h"
#include "libs/common/store/event_log/search.h"
#include "libs/common/store/outbox/outbox.h"
#include "postern/v1/delivery.pb.h"
#include "postern/v1/history.pb.h"

// Puts what is known of an event into words. It does no I/O.

namespace postern::admin {

// An event, and what keeps it from being relayed.
struct EventFacts : event_log::StoredEvent {
  v1::Event shown;
  outbox::Obstacle obstacle;
};

// A delivery, and what keeps it from being sent.
struct DeliveryFacts : deliveries::StoredDelivery {
  v1::Attempt last_attempt;
  // The delivery that a blocked one waits for, if the caller may know.
  std::optional<DeliveryId> behind;
};

// Says where the event itself is.
std::string Summarize(const EventFacts& event);

// Says why an endpoint has no delivery of an event.
v1::Verdict JudgeMissing(const endpoints::Record& endpoint,
                         const events::Subscription& subscription,
                         const EventFacts& event);

// Says what has become of a delivery.
v1::Verdict JudgeDelivery(const endpoints::Record& endpoint,
                          const DeliveryFacts& delivery, absl::Time now);

}  // namespace postern::admin
