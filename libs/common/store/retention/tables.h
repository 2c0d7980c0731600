#pragma once

#include <absl/status/statusor.h>
#include <absl/time/time.h>
#include <fmt/format.h>

#include <span>
#include <string>
#include <string_view>

#include "libs/common/platform/db/database.h"
#include "libs/common/platform/settings/settings.h"
#include "libs/common/store/prune.h"

namespace postern::retention {

// A kind of history, under its stable name. Several tables may lie behind it.
struct RetainedTable {
  std::string_view name;
  absl::Duration settings::Settings::* retention;
  absl::StatusOr<Pruned> (*prune)(db::Transaction&, const Chunk&);

  std::string setting() const { return fmt::format("retain_{}", name); }
};

// They come in the order in which they are pruned.
std::span<const RetainedTable> RetainedTables();

// Their names, with commas between them.
std::string TableNames();

}  // namespace postern::retention
