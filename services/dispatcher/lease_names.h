#pragma once

#include <absl/status/statusor.h>
#include <absl/time/time.h>
#include <google/protobuf/repeated_field.h>

#include <string>
#include <vector>

#include "libs/common/platform/proto_time.h"
#include "libs/common/platform/settings/settings.h"
#include "libs/common/platform/status.h"
#include "libs/common/store/entry_key.h"

// How a listener names its leases, and says how long they are to last.

namespace postern::dispatcher {

inline constexpr int kMostLeases = 1'000;

std::string LeaseName(const EntryKey& key);

absl::StatusOr<std::vector<EntryKey>> ParseLeases(
    const google::protobuf::RepeatedPtrField<std::string>& names);

absl::StatusOr<absl::Duration> LeaseLength(const auto& request,
                                           const settings::Settings& settings) {
  if (!request.has_lease_length()) return settings.stranded_after;
  const absl::Duration length = FromProto(request.lease_length());
  if (length >= absl::Milliseconds(100) && length <= absl::Hours(1))
    return length;
  return Invalid("lease_length: must be from 100 ms to 1 hour");
}

}  // namespace postern::dispatcher
