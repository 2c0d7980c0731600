#pragma once

#include <absl/status/statusor.h>

#include "postern/internal/v1/fan_out.pb.h"
#include "services/dispatcher/dispatcher.h"

namespace postern::dispatcher {

// Serves FanOutService. It turns the events that a relay has claimed into
// deliveries, and takes them out of the outbox. Events that the database
// refuses are singled out and reported, so an error is never an event's fault.
absl::StatusOr<internal::v1::FanOutResponse> FanOut(
    Dispatcher& dispatcher, const internal::v1::FanOutRequest& request);

}  // namespace postern::dispatcher
