#include "libs/common/domain/sources/layout.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"

namespace postern::sources {

absl::StatusOr<ByField<Column>> Resolve(const Layout& layout,
                                        const std::vector<Column>& table) {
  const auto refuse = [&](std::string_view fault) {
    return absl::FailedPreconditionError(
        Printable(fmt::format("table {} {}", layout.TableName(), fault), 1000));
  };
  if (table.empty())
    return refuse(
        "does not exist; make it with `postern sources sql`, or name yours as "
        "`table`");
  ByField<Column> columns;
  for (size_t i = 0; i < columns.size(); ++i) {
    const std::string& name = layout.columns.at(i);
    if (name.empty()) continue;
    const auto found = std::ranges::find(table, name, &Column::name);
    if (found == table.end()) {
      return refuse(fmt::format(
          "has no column {} for `{}`; it has {}", name, kFieldNames.at(i),
          fmt::join(std::views::transform(table, &Column::name), ", ")));
    }
    columns.at(i) = *found;
  }

  // Two rows that shared an id could share a receipt too.
  const Column& id = columns[Field::kId];
  if (!id.unique || id.nullable) {
    return refuse(fmt::format(
        "needs its `id`, {}, to be the primary key, or unique and NOT NULL",
        id.name));
  }
  const Column& mark = columns[Field::kProcessed];
  const bool can_mark = mark.kind == Column::Kind::kFlag ||
                        (mark.kind == Column::Kind::kTime && mark.nullable);
  if (!mark.name.empty() && !can_mark) {
    return refuse(fmt::format(
        "needs its `processed`, {}, to be a boolean or a nullable timestamp",
        mark.name));
  }
  return columns;
}

}  // namespace postern::sources
