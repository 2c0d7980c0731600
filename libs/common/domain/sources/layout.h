#pragma once

#include <absl/status/statusor.h>

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// Where a source's table keeps each part of an event.

namespace postern::sources {

enum class Field : uint8_t {
  kId,
  kOrder,
  kEventId,
  kType,
  kPayload,
  kTenant,
  kIdempotencyKey,
  kOrderingKey,
  kDeliverAt,
  kExpiresAt,
  kRedact,
  kChannels,
  kTraceparent,
  kEnvironment,
  kCreatedAt,
  kProcessed,
};

// As users write them, in the order of Field.
inline constexpr auto kFieldNames = std::to_array<std::string_view>(
    {"id", "order", "event_id", "type", "payload", "tenant", "idempotency_key",
     "ordering_key", "deliver_at", "expires_at", "redact", "channels",
     "traceparent", "environment", "created_at", "processed"});

template <typename T>
struct ByField : std::array<T, kFieldNames.size()> {
  T& operator[](Field field) { return this->at(static_cast<size_t>(field)); }
  const T& operator[](Field field) const {
    return this->at(static_cast<size_t>(field));
  }
};

struct Layout {
  // Empty for the one that the connection leads to.
  std::string schema;
  std::string table;
  // Empty where the table has no such column.
  ByField<std::string> columns;

  bool operator==(const Layout&) const = default;
  std::string TableName() const {
    return schema.empty() ? table : schema + "." + table;
  }
};

// A column, as its database describes it.
struct Column {
  enum class Kind : uint8_t { kOther, kNumber, kBytes, kArray, kTime, kFlag };

  std::string name;
  Kind kind = Kind::kOther;
  bool nullable = false;
  bool unique = false;
};

// Finds a layout's columns among its table's, and checks that each can serve.
// Those that it does not have are left without a name.
absl::StatusOr<ByField<Column>> Resolve(const Layout& layout,
                                        const std::vector<Column>& table);

}  // namespace postern::sources
