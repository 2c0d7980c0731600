#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "libs/common/platform/db/database.h"
#include "libs/common/store/event_log/search.h"
#include "libs/common/store/position.h"

namespace postern::admin {

// Looks for a piece of text in payloads, as the API shows them. It serves one
// call, and reads a bounded number of bytes in all.
class TextSearch {
 public:
  // An empty text is in every payload.
  explicit TextSearch(const std::string& text);

  // Keeps the events that have the text. If it runs out of bytes, it returns
  // the last that it read, and drops those after it.
  absl::StatusOr<std::optional<Position>> Keep(
      db::Transaction& tx, std::vector<event_log::StoredEvent>& events);

 private:
  const std::string lower_;
  int64_t bytes_left_;
};

}  // namespace postern::admin
