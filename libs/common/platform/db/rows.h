#pragma once

#include <absl/time/time.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "libs/common/platform/uuid.h"

namespace postern::db {

// A bytea column's value.
struct Blob : std::string {};

// Each reads PostgreSQL's text form of a value that is not NULL.
inline void ParseCell(std::string_view cell, std::string_view& target) {
  target = cell;
}
inline void ParseCell(std::string_view cell, bool& target) {
  target = cell == "t";
}
void ParseCell(std::string_view cell, int& target);
void ParseCell(std::string_view cell, int64_t& target);
void ParseCell(std::string_view cell, Blob& target);
void ParseCell(std::string_view cell, Uuid& target);
void ParseCell(std::string_view cell, absl::Time& target);
void ParseCell(std::string_view cell, std::vector<std::string>& target);
template <typename T>
void ParseCell(std::string_view cell, std::optional<T>& target) {
  ParseCell(cell, target.emplace());
}

// What the server returned, before it is given types.
struct Result {
  // The rows come one after another. A NULL has no data().
  std::vector<std::string_view> cells;
  // Holds the text of the cells.
  std::shared_ptr<const void> storage;

  // A NULL leaves `target` as it was.
  void Read(size_t cell, auto& target) const {
    if (cells.at(cell).data() != nullptr) ParseCell(cells[cell], target);
  }

  template <typename T>
  T Get(size_t cell) const {
    T value{};
    Read(cell, value);
    return value;
  }
};

// The rows that a statement returned. A NULL reads as zero or as empty, unless
// its column is optional. The rows' string_views are valid for as long as this
// is.
template <typename Row>
class Rows : public std::vector<Row> {
 public:
  Rows() = default;
  explicit Rows(const Result& result) : storage_(result.storage) {
    constexpr size_t kWidth =
        std::tuple_size_v<decltype(std::declval<Row>().Fields())>;
    this->resize(result.cells.size() / kWidth);
    size_t cell = 0;
    for (Row& row : *this)
      std::apply([&](auto&... fields) { (result.Read(cell++, fields), ...); },
                 row.Fields());
  }

  // One field of each row, or what a function makes of each.
  template <typename Field>
  auto Map(Field field) const {
    std::vector<std::remove_cvref_t<std::invoke_result_t<Field, const Row&>>>
        values;
    values.reserve(this->size());
    for (const Row& row : *this) values.push_back(std::invoke(field, row));
    return values;
  }

  // Keeps the rows' text alive.
  const std::shared_ptr<const void>& storage() const { return storage_; }

 private:
  std::shared_ptr<const void> storage_;
};

}  // namespace postern::db
