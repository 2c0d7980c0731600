#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "libs/common/domain/events/stored.h"
#include "libs/common/domain/ids.h"
#include "libs/common/platform/db/database.h"
#include "postern/v1/dead_letter.pb.h"

// A dead letter is an event that left the outbox because its fan-out kept
// failing or it broke its schema, or that came from a source and was refused.

namespace postern::outbox {

// False if the claim no longer holds the event.
absl::StatusOr<bool> MakeDeadLetter(db::Transaction& tx,
                                    const events::Summary& event,
                                    int64_t claim_token,
                                    std::string_view error);

// A stored event that is not in the outbox, and why.
struct Refusal {
  EventId id;
  std::string tenant_key;
  std::string type;
  std::string error;
};

absl::Status AddDeadLetters(db::Transaction& tx,
                            std::span<const Refusal> refusals);

// The oldest event comes first.
absl::StatusOr<std::vector<v1::DeadLetter>> ListDeadLetters(
    db::Transaction& tx, std::string_view environment, const EventId& after,
    int limit);

// Puts an event at the back of the outbox. False if it is not a dead letter,
// and FAILED_PRECONDITION if it only keeps an invalid row.
absl::StatusOr<bool> RequeueDeadLetter(db::Transaction& tx,
                                       std::string_view environment,
                                       const EventId& id);

absl::StatusOr<int64_t> CountDeadLetters(db::Transaction& tx);

}  // namespace postern::outbox
