#pragma once

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "libs/common/platform/proto_time.h"
#include "libs/common/platform/status.h"
#include "libs/common/store/position.h"

namespace postern::admin {

// A page ends at about this size, which keeps it well under the 4 MB that a
// gRPC client accepts by default.
inline constexpr size_t kPageBytes = 2 << 20;

// The most rows that one page of a list looks at.
inline constexpr int kMostScanned = 10'000;

// Applies the default and the cap to a request's `page_size`.
absl::StatusOr<int> PageSize(int requested);

absl::Status BadPageToken();

// An empty token is the start.
absl::StatusOr<Bookmark> ParseBookmark(const std::string& token);
absl::StatusOr<std::optional<Position>> ParsePosition(std::string_view token);

std::string ToToken(const Bookmark& bookmark);
std::string ToToken(const Position& position);

// Lists ask for one item more than a page holds. This drops that item, and
// returns whether it was there.
template <typename Item>
bool DropSpare(std::vector<Item>& items, int page_size) {
  if (std::ssize(items) <= page_size) return false;
  items.pop_back();
  return true;
}

// A request's `since` and `until`, which are open where it gives none.
struct Period {
  static absl::StatusOr<Period> Of(const auto& request) {
    Period period;
    if (request.has_since()) period.since = FromProto(request.since());
    if (request.has_until()) period.until = FromProto(request.until());
    if (period.since >= period.until)
      return Invalid("since: must be before until");
    return period;
  }

  absl::Time since = absl::InfinitePast();
  absl::Time until = absl::InfiniteFuture();
};

}  // namespace postern::admin
