#include "services/admin/paging.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <cstdint>
#include <utility>

#include "libs/common/domain/ids.h"
#include "libs/common/platform/text.h"

namespace postern::admin {
namespace {

constexpr std::string_view kDeliveryPrefix = "dlv_";

std::pair<std::string, std::string> Halves(std::string_view token) {
  return absl::StrSplit(ToAbsl(token), absl::MaxSplits('_', 1));
}

}  // namespace

absl::StatusOr<int> PageSize(int requested) {
  if (requested < 0) return Invalid("page_size: must not be negative");
  return requested == 0 ? 50 : std::min(requested, 500);
}

absl::Status BadPageToken() {
  return Invalid("page_token: is not a next_page_token of this list");
}

absl::StatusOr<Bookmark> ParseBookmark(const std::string& token) {
  if (token.empty()) return Bookmark();
  const auto [first, second] = Halves(token);
  int64_t micros = 0;
  int64_t id = 0;
  if (!absl::SimpleAtoi(first, &micros) || !absl::SimpleAtoi(second, &id) ||
      micros < 0)
    return BadPageToken();
  return Bookmark{absl::FromUnixMicros(micros), id};
}

absl::StatusOr<std::optional<Position>> ParsePosition(std::string_view token) {
  if (token.empty()) return std::nullopt;
  const auto [first, second] = Halves(token);
  const auto id = DeliveryId::Parse(std::string(kDeliveryPrefix) + first);
  int64_t sequence = 0;
  if (!id.ok() || !absl::SimpleAtoi(second, &sequence)) return BadPageToken();
  return Position{id->event, id->endpoint, sequence};
}

std::string ToToken(const Bookmark& bookmark) {
  return fmt::format("{}_{}", absl::ToUnixMicros(bookmark.time), bookmark.id);
}

std::string ToToken(const Position& position) {
  return fmt::format(
      "{}_{}",
      DeliveryId{position.event, position.endpoint}.ToString().substr(
          kDeliveryPrefix.size()),
      position.sequence);
}

}  // namespace postern::admin
