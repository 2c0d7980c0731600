#include "libs/common/domain/events/types.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <string>

#include "libs/common/domain/events/event.h"
#include "libs/common/platform/json/json.h"
#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"

namespace postern::events {
namespace {

absl::Status CheckRules(const v1::EventType& type) {
  constexpr int kMostSearched = 4;
  constexpr size_t kPointerBytes = 255;
  if (!v1::EventType::SchemaMode_IsValid(type.schema_mode()))
    return Invalid("schema_mode: is not OFF, WARN or ENFORCE");
  if (type.schema_mode() > v1::EventType::OFF && type.schema().empty())
    return Invalid("schema_mode: needs a schema");
  if (type.search_size() > kMostSearched)
    return Invalid("search: has more than {} pointers", kMostSearched);
  for (const std::string& pointer : type.search()) {
    RETURN_IF_ERROR(CheckText("search", pointer, kPointerBytes));
    RETURN_IF_ERROR(Annotate("search", json::CheckPointer(pointer)));
  }
  return absl::OkStatus();
}

}  // namespace

bool IsTypeName(std::string_view type) {
  const auto allowed = [](char c) {
    return absl::ascii_isalnum(c) ||
           std::string_view("_.:/-").find(c) != std::string_view::npos;
  };
  return !type.empty() && type.size() <= 255 &&
         std::ranges::all_of(type, allowed);
}

absl::Status CheckHostType(std::string_view type) {
  if (!IsTypeName(type)) return Invalid("must be 1 to 255 of A-Za-z0-9_.:/-");
  if (IsSystemType(type))
    return Invalid("types that begin postern. are reserved");
  return absl::OkStatus();
}

absl::Status CheckTypePattern(std::string_view pattern) {
  const std::string_view name =
      pattern.ends_with(".*") ? pattern.substr(0, pattern.size() - 1) : pattern;
  if (pattern == "*" || IsTypeName(name)) return absl::OkStatus();
  return Invalid(
      "\"{}\" is not a type of A-Za-z0-9_.:/-, a prefix such as invoice.*, or "
      "*",
      Printable(pattern));
}

absl::Status CheckCatalogued(const v1::EventType& type) {
  constexpr size_t kNoteBytes = 1'024;
  constexpr size_t kGroupBytes = 255;
  constexpr size_t kSchemasBytes = 64 << 10;
  RETURN_IF_ERROR(Annotate("name", CheckHostType(type.name())));
  RETURN_IF_ERROR(CheckText("description", type.description(), kNoteBytes));
  RETURN_IF_ERROR(
      CheckText("no_consumer_reason", type.no_consumer_reason(), kNoteBytes));
  RETURN_IF_ERROR(CheckText("example", type.example(), kExampleBytes));
  if (!type.example().empty())
    RETURN_IF_ERROR(Annotate("example", json::Check(type.example())));
  RETURN_IF_ERROR(CheckText("group", type.group(), kGroupBytes));
  RETURN_IF_ERROR(CheckText("schemas", type.schemas(), kSchemasBytes));
  if (!type.schemas().empty())
    RETURN_IF_ERROR(Annotate("schemas", json::CheckObject(type.schemas())));
  RETURN_IF_ERROR(CheckRules(type));
  return CheckRedact({type.redact().begin(), type.redact().end()});
}

absl::Status TidyTypePatterns(v1::Endpoint& endpoint) {
  constexpr int kMostPatterns = 100;
  if (endpoint.types().empty() || endpoint.types_size() > kMostPatterns)
    return Invalid(
        "types: needs 1 to {} patterns, such as invoice.paid, invoice.* or *",
        kMostPatterns);
  for (std::string& pattern : *endpoint.mutable_types()) {
    pattern = std::string(Trim(pattern));
    RETURN_IF_ERROR(Annotate("types", CheckTypePattern(pattern)));
  }
  return absl::OkStatus();
}

bool TypeMatches(std::string_view pattern, std::string_view type) {
  if (pattern == "*") return !IsSystemType(type);
  if (pattern.ends_with('*'))
    return type.starts_with(pattern.substr(0, pattern.size() - 1));
  return pattern == type;
}

}  // namespace postern::events
