#pragma once

#include <absl/time/time.h>

#include <array>
#include <concepts>
#include <cstdint>
#include <functional>
#include <ranges>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "libs/common/platform/uuid.h"

// The types of a statement's parameters. None has a default, so a call that
// leaves one out does not compile, and none can be NULL.
//
// Parameters travel in PostgreSQL's binary format. So nothing is ever escaped,
// and a NUL in text is an error and not the end of it.

namespace postern::db {

using Params = std::vector<std::string>;

// A bytea parameter.
struct Bytes {
  explicit Bytes(std::string_view view) : view(view) {}
  std::string_view view;
};

// Each appends a value's binary form to `out`. Infinite times stay infinite.
void AppendValue(std::string& out, bool value);
void AppendValue(std::string& out, int64_t value);
void AppendValue(std::string& out, std::string_view value);
void AppendValue(std::string& out, Bytes value);
void AppendValue(std::string& out, const Uuid& value);
void AppendValue(std::string& out, absl::Time value);
void AppendValue(std::string& out, absl::Duration value);

// PostgreSQL's numbers for those types.
template <typename T>
inline constexpr uint32_t kTypeOid = 0;
template <>
inline constexpr uint32_t kTypeOid<bool> = 16;
template <>
inline constexpr uint32_t kTypeOid<Bytes> = 17;
template <>
inline constexpr uint32_t kTypeOid<int64_t> = 20;
template <>
inline constexpr uint32_t kTypeOid<std::string_view> = 25;
template <>
inline constexpr uint32_t kTypeOid<absl::Time> = 1184;
template <>
inline constexpr uint32_t kTypeOid<absl::Duration> = 1186;
template <>
inline constexpr uint32_t kTypeOid<Uuid> = 2950;

// The conversions that a parameter allows. Unlike C++, it does not convert
// between numbers and bool.
template <typename From, typename To>
concept Fits = std::same_as<From, bool> == std::same_as<To, bool> &&
               std::constructible_from<To, const From&>;

// One value. It borrows text, so make it in the expression that uses it.
template <typename T>
class Value {
 public:
  // NOLINTNEXTLINE(google-explicit-constructor): callers give plain values.
  Value(const Fits<T> auto& value) : value_(value) {}

  const T& get() const { return value_; }
  void AddTo(Params& params) const {
    AppendValue(params.emplace_back(), value_);
  }

 private:
  T value_;
};

// Writes a one-dimensional array.
class ArrayWriter {
 public:
  template <typename T>
  void Add(const Value<T>& value) {
    const size_t start = BeginElement();
    AppendValue(bytes_, value.get());
    EndElement(start);
  }

  // An empty array has no value to take its element type from.
  template <typename T>
  void AddTo(Params& params, const Value<T>* /*element*/) const {
    params.push_back(Finish(kTypeOid<T>));
  }

  bool empty() const { return size_ == 0; }

 private:
  size_t BeginElement();
  void EndElement(size_t start);
  std::string Finish(uint32_t element_type) const;

  std::string bytes_ = std::string(20, '\0');  // Room for the header.
  uint32_t size_ = 0;
};

// An array of some items, or of one field of each.
template <typename T>
class Array {
 public:
  template <std::ranges::range Items, typename Field = std::identity>
  // NOLINTNEXTLINE(google-explicit-constructor): callers give plain ranges.
  Array(const Items& items, Field field = {}) {
    for (const auto& item : items) writer_.Add<T>(std::invoke(field, item));
  }

  void AddTo(Params& params) const { writer_.AddTo<T>(params, nullptr); }

 private:
  ArrayWriter writer_;
};

// Many rows for one statement. They travel as an array for each column, and the
// statement turns them back into rows with unnest().
template <typename Row, size_t kWidth>
class Batch {
 public:
  void Add(const Row& row) {
    auto* column = columns_.data();
    std::apply([&](const auto&... values) { (column++->Add(values), ...); },
               row.Fields());
  }

  bool empty() const { return columns_.front().empty(); }

  void AddTo(Params& params) const {
    AddColumns(params, static_cast<Fields*>(nullptr));
  }

 private:
  using Fields = decltype(std::declval<Row>().Fields());

  template <typename... T>
  void AddColumns(Params& params,
                  std::tuple<const Value<T>&...>* /*types*/) const {
    const auto* column = columns_.data();
    (column++->template AddTo<T>(params, nullptr), ...);
  }

  std::array<ArrayWriter, kWidth> columns_;
};

}  // namespace postern::db
