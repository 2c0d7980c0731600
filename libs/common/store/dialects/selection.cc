#include "libs/common/store/dialects/selection.h"

#include <fmt/format.h>

#include "libs/common/store/dialects/source.h"

namespace postern::dialects {

using sources::Field;

std::string QuoteName(std::string_view name, char quote) {
  std::string quoted(1, quote);
  for (const char c : name) quoted.append(c == quote ? 2 : 1, c);
  return quoted + quote;
}

std::string QuoteTable(const sources::Layout& layout, char quote) {
  const std::string table = QuoteName(layout.table, quote);
  return layout.schema.empty() ? table
                               : QuoteName(layout.schema, quote) + "." + table;
}

std::string SelectList(
    const Columns& columns, char quote,
    const std::function<std::string(const sources::Column&, const std::string&,
                                    size_t most)>& text_of) {
  std::string list;
  for (size_t i = 0; i < columns.size(); ++i) {
    const auto field = static_cast<Field>(i);
    const sources::Column& column = columns[field];
    const bool wanted = !column.name.empty() && field != Field::kOrder &&
                        field != Field::kProcessed;
    list += fmt::format(
        "{}{} AS {}", list.empty() ? "" : ", ",
        wanted ? text_of(column, "t." + QuoteName(column.name, quote),
                         field == Field::kPayload ? kMostPayloadBytes
                                                  : kMostFieldBytes)
               : "NULL",
        QuoteName(sources::kFieldNames.at(i), quote));
  }
  return list;
}

std::string OrderBy(const Columns& columns, char quote) {
  const std::string& order = columns[Field::kOrder].name;
  const std::string& id = columns[Field::kId].name;
  if (order.empty()) return "";
  const std::string clause = "ORDER BY t." + QuoteName(order, quote);
  return order == id ? clause : clause + ", t." + QuoteName(id, quote);
}

std::string CountOf(std::string_view waiting) {
  return fmt::format("SELECT count(*) FROM (SELECT 1 {} LIMIT {}) counted",
                     waiting, kMostCounted);
}

}  // namespace postern::dialects
