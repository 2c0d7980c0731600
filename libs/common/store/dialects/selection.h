#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "libs/common/domain/sources/layout.h"

// What is the same in every dialect's statements.

namespace postern::dialects {

using Columns = sources::ByField<sources::Column>;

// A name between `quote` marks, which are doubled within it.
std::string QuoteName(std::string_view name, char quote);
std::string QuoteTable(const sources::Layout& layout, char quote);

// Selects a Row's fields from the table called `t`, each under its own name.
// `text_of` is given a quoted column and how much of it to keep.
std::string SelectList(
    const Columns& columns, char quote,
    const std::function<std::string(const sources::Column&, const std::string&,
                                    size_t most)>& text_of);

// An ORDER BY clause on `t`, or nothing if the table has no order.
std::string OrderBy(const Columns& columns, char quote);

// A statement that counts the rows of a FROM and WHERE clause.
std::string CountOf(std::string_view waiting);

}  // namespace postern::dialects
