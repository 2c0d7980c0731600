#include "services/admin/svix/selection.h"

#include <array>

#include "libs/common/domain/svix/convert.h"
#include "libs/common/platform/status.h"
#include "services/admin/history/scan.h"

namespace postern::admin {

SvixStatus SvixStatusOf(const deliveries::StoredDelivery& delivery,
                        bool expanded) {
  if (delivery.state == v1::Delivery::DELIVERED) return SvixStatus::kSuccess;
  if (delivery.state == v1::Delivery::EXHAUSTED)
    return expanded && delivery.exhausted_reason == v1::Delivery::DISCARDED
               ? SvixStatus::kCanceled
               : SvixStatus::kFail;
  const bool begun =
      delivery.In(Stage::kLeased) ||
      (delivery.state == v1::Delivery::FAILED && delivery.attempts > 0);
  return begun ? SvixStatus::kSending : SvixStatus::kPending;
}

const char* TextOf(SvixStatus status) {
  constexpr std::array kTexts{"success", "pending", "fail", "sending",
                              "canceled"};
  return kTexts.at(static_cast<size_t>(status));
}

absl::StatusOr<svix::Message> ShowMessage(const AppView& app,
                                          const event_log::StoredEvent& event,
                                          bool with_content) {
  ASSIGN_OR_RETURN(const v1::Event shown,
                   ShowEvent(app.tx, app.call, event, with_content));
  return svix::ToMessage(shown, with_content);
}

bool SvixSelection::Passes(const event_log::StoredEvent& event) const {
  return (types.empty() ||
          types.contains(event.example_of.empty() ? event.type
                                                  : event.example_of)) &&
         (channel.empty() || events::Hears({&channel, 1}, event.channels));
}

absl::StatusOr<std::map<EventId, event_log::StoredEvent>>
SvixSelection::EventsOf(
    const AppView& app,
    std::span<const deliveries::StoredDelivery> deliveries) const {
  ASSIGN_OR_RETURN(const auto found,
                   app.MatchMessages(PositionsOf(deliveries)));
  std::map<EventId, event_log::StoredEvent> events;
  for (const event_log::StoredEvent& event : found) {
    if (Passes(event)) events.emplace(event.id, event);
  }
  return events;
}

}  // namespace postern::admin
