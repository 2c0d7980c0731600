#include "libs/common/domain/events/filters.h"

#include "libs/common/platform/json/json.h"
#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"
#include "postern/v1/endpoint.pb.h"

namespace postern::events {
namespace {

constexpr int kMostFilters = 10;
constexpr int kMostValues = 100;
constexpr size_t kMostBytes = 255;

std::vector<std::string_view> ValuesOf(const v1::PayloadFilter& filter) {
  if (!filter.equals().empty()) return {filter.equals()};
  return {filter.one_of().begin(), filter.one_of().end()};
}

absl::Status CheckFilter(const v1::PayloadFilter& filter) {
  RETURN_IF_ERROR(CheckText("pointer", filter.pointer(), kMostBytes));
  RETURN_IF_ERROR(Annotate("pointer", json::CheckPointer(filter.pointer())));
  if (filter.equals().empty() == filter.one_of().empty())
    return Invalid("equals: give either this or one_of");
  if (filter.one_of_size() > kMostValues)
    return Invalid("one_of: has more than {} values", kMostValues);
  const char* field = filter.equals().empty() ? "one_of" : "equals";
  for (const std::string_view value : ValuesOf(filter)) {
    RETURN_IF_ERROR(CheckText(field, value, kMostBytes));
    if (!json::Check(value).ok() || !json::CanonicalScalar(Trim(value))) {
      return Invalid(
          "{}: {} is not a JSON string with its quotes, a number, true, false "
          "or null",
          field, Printable(value));
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckFilters(const v1::Endpoint& endpoint) {
  if (endpoint.filters_size() > kMostFilters)
    return Invalid("filters: has more than {}", kMostFilters);
  for (int i = 0; i < endpoint.filters_size(); ++i) {
    if (const absl::Status fault = CheckFilter(endpoint.filters(i));
        !fault.ok())
      return Invalid("filters[{}].{}", i, Message(fault));
  }
  return absl::OkStatus();
}

std::string EncodeFilters(const v1::Endpoint& endpoint) {
  v1::Endpoint stored;
  *stored.mutable_filters() = endpoint.filters();
  return stored.SerializeAsString();
}

PayloadFilters DecodeFilters(const std::string& stored) {
  PayloadFilters filters;
  if (stored.empty()) return filters;
  v1::Endpoint endpoint;
  endpoint.ParseFromString(stored);
  for (const v1::PayloadFilter& given : endpoint.filters()) {
    PayloadFilter& filter =
        filters.emplace_back(PayloadFilter{given.pointer()});
    for (const std::string_view value : ValuesOf(given))
      filter.values.insert(*json::CanonicalScalar(Trim(value)));
  }
  return filters;
}

PayloadValues::PayloadValues(std::string_view payload,
                             std::span<const PayloadFilters* const> all) {
  std::vector<std::string> pointers;
  for (const PayloadFilters* filters : all) {
    for (const PayloadFilter& filter : *filters) {
      if (by_pointer_.try_emplace(filter.pointer).second)
        pointers.push_back(filter.pointer);
    }
  }
  const std::vector<std::string_view> values = json::Find(payload, pointers);
  for (size_t i = 0; i < pointers.size(); ++i)
    by_pointer_[pointers[i]] = json::CanonicalScalar(values[i]);
}

const PayloadFilter* PayloadValues::FirstFailed(
    const PayloadFilters& filters) const {
  for (const PayloadFilter& filter : filters) {
    const std::optional<std::string>& value = by_pointer_.at(filter.pointer);
    if (!value || !filter.values.contains(*value)) return &filter;
  }
  return nullptr;
}

}  // namespace postern::events
