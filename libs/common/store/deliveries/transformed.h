#pragma once

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <utility>

#include "libs/common/domain/ids.h"
#include "libs/common/platform/db/database.h"
#include "libs/common/store/position.h"
#include "postern/internal/v1/secrets.pb.h"
#include "postern/internal/v1/transformed.pb.h"
#include "postern/v1/endpoint.pb.h"

// A delivery keeps what its transformation made of it, so that every attempt
// has the same bytes.

namespace postern::deliveries {

// An endpoint and a sequence.
using Key = std::pair<EndpointId, int64_t>;

struct Transformation {
  // Whether the endpoint's code is to run for it. A delivery that was first
  // sent before the endpoint had any keeps those bytes.
  bool IsDue(const v1::Endpoint& endpoint,
             const internal::v1::EndpointSecrets& secrets) const;

  std::optional<internal::v1::Transformed> result;
  // It has had a result, or has been asked to get one.
  bool marked = false;
  // Infinite if no attempt is known.
  absl::Time first_tried_at = absl::InfiniteFuture();
};

absl::StatusOr<std::map<Key, Transformation>> ReadTransformations(
    db::Transaction& tx, std::span<const Position> positions);

using Results = std::map<Key, internal::v1::Transformed*>;

// Stores results, and gives each delivery that has one already its own back. It
// removes from `results` those that are settled.
absl::Status KeepTransformed(db::Transaction& tx, Results& results);

// Drops the results of those that have one.
absl::Status ForgetTransformed(db::Transaction& tx,
                               std::span<const Position> positions);

// Has each get a new result, even one that was first sent without.
absl::Status TransformAgain(db::Transaction& tx,
                            std::span<const Position> positions);

}  // namespace postern::deliveries
