#include "services/dispatcher/lease_names.h"

#include <absl/strings/str_split.h>

#include <cstdint>

#include "libs/common/domain/ids.h"
#include "libs/common/platform/text.h"

namespace postern::dispatcher {

std::string LeaseName(const EntryKey& key) {
  return FormatId("", key.endpoint) + FormatId("-", key.sequence) +
         FormatId("-", key.token);
}

absl::StatusOr<std::vector<EntryKey>> ParseLeases(
    const google::protobuf::RepeatedPtrField<std::string>& names) {
  if (names.empty() || names.size() > kMostLeases)
    return Invalid("leases: needs 1 to {}, not {}", kMostLeases, names.size());
  std::vector<EntryKey> keys;
  for (const std::string& name : names) {
    const std::vector<std::string> parts =
        absl::StrSplit(name, absl::MaxSplits('-', 3));
    std::vector<int64_t> numbers;
    for (const std::string& part : parts) {
      if (const auto number = ParseId("", part); number.ok())
        numbers.push_back(*number);
    }
    if (parts.size() != 3 || numbers.size() != 3)
      return Invalid(
          "leases[{}]: \"{}\" is not the `lease` of a claimed delivery",
          keys.size(), Printable(name));
    keys.push_back({Stage::kLeased, numbers[0], numbers[1], numbers[2]});
  }
  return keys;
}

}  // namespace postern::dispatcher
