#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>

#include "libs/common/platform/proto_time.h"
#include "libs/common/store/deliveries/search.h"
#include "libs/common/store/event_log/search.h"
#include "postern/svix/message.pb.h"
#include "services/admin/paging.h"
#include "services/admin/svix/lookup.h"

namespace postern::admin {

// Svix's statuses, by its numbers.
enum class SvixStatus : uint8_t {
  kSuccess,
  kPending,
  kFail,
  kSending,
  kCanceled
};

// Only a caller who has `expanded_statuses` knows of the last one.
SvixStatus SvixStatusOf(const deliveries::StoredDelivery& delivery,
                        bool expanded);
const char* TextOf(SvixStatus status);

void ShowStatus(SvixStatus status, auto& shown) {
  shown.set_status(static_cast<int>(status));
  shown.set_status_text(TextOf(status));
}

// Also says when the delivery will be tried again.
void ShowStatus(const deliveries::StoredDelivery& delivery, bool expanded,
                auto& shown) {
  ShowStatus(SvixStatusOf(delivery, expanded), shown);
  shown.set_allocated_next_attempt(NewTimestamp(delivery.next_attempt_at));
}

absl::StatusOr<svix::Message> ShowMessage(const AppView& app,
                                          const event_log::StoredEvent& event,
                                          bool with_content);

// The filters that the lists of history share.
struct SvixSelection {
  static absl::StatusOr<SvixSelection> Of(const auto& request) {
    SvixSelection selection{
        .channel = request.channel(),
        .types = {request.event_types().begin(), request.event_types().end()}};
    if (request.has_after())
      selection.period.since = FromProto(request.after());
    if (request.has_before())
      selection.period.until = FromProto(request.before());
    if constexpr (requires { request.status(); }) {
      if (request.status() < 0 ||
          request.status() > static_cast<int>(SvixStatus::kCanceled))
        return absl::UnknownError("status: must be from 0 to 4");
      if (request.has_status())
        selection.status = static_cast<SvixStatus>(request.status());
    }
    return selection;
  }

  // This tests the channel and the types.
  bool Passes(const event_log::StoredEvent& event) const;
  bool Passes(SvixStatus other) const {
    return status.value_or(other) == other;
  }

  // Those of some deliveries' events that exist and pass, by id.
  absl::StatusOr<std::map<EventId, event_log::StoredEvent>> EventsOf(
      const AppView& app,
      std::span<const deliveries::StoredDelivery> deliveries) const;

  std::string channel;
  std::set<std::string> types;
  Period period;
  std::optional<SvixStatus> status;
};

}  // namespace postern::admin
