#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <string>
#include <string_view>

#include "cli/commands/specs/json_tree.h"

namespace postern::cli {

// A value, and the nearest one around it that has an `$id`, if any has.
struct TreePlace {
  const JsonTree* value = nullptr;
  const JsonTree* resource = nullptr;
};

// What a `$ref` names in `document`, by a pointer, an anchor or an `$id`.
// `resource` is that of the place where it stands. Nothing is fetched.
absl::StatusOr<TreePlace> ResolveRef(const JsonTree& document,
                                     const JsonTree* resource,
                                     std::string_view reference);

// How a schema's keyword holds further schemas. Data, such as a `const`, holds
// none: a member named `$ref` means nothing there.
enum class Holds : uint8_t { kNone, kOne, kMany };
Holds SchemasIn(const JsonTree& keyword);

// A name of A-Za-z0-9._- that is like `wanted`, and that no member of `object`
// has.
std::string UnusedKey(const JsonTree& object, std::string_view wanted);

// A schema that has been lifted out of its document.
struct Bundle {
  // Where the result will stand, as the starts of references.
  struct Layout {
    std::string root;
    std::string definitions;
  };

  JsonTree schema;
  // An object with all that `schema` refers to, directly or not.
  JsonTree definitions;
  // The first reference that could not be followed. All such are left out.
  absl::Status fault;
};

// Each `$ref` of the result names its root or one of its definitions. It has no
// `$id`, anchor, `$schema`, `$defs` or OpenAPI's `discriminator`.
Bundle Lift(const JsonTree& document, const JsonTree& schema,
            const Bundle::Layout& layout);

}  // namespace postern::cli
