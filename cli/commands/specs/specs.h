#pragma once

#include <absl/status/statusor.h>

#include <map>
#include <string>
#include <string_view>

#include "postern/v1/catalog.pb.h"

// Converts between the catalogue and other people's descriptions of an API.

namespace postern::cli {

// Types by their names.
using Catalogue = std::map<std::string, v1::EventType>;

// Whether the text is meant as such a description, be it valid or not.
bool LooksLikeSpec(std::string_view text);

// A type for each of the `webhooks` of an OpenAPI 3.1 document, in JSON or
// YAML. Each has its name and `deprecated`, and whichever of a description, an
// example and a self-contained schema the document gives.
absl::StatusOr<Catalogue> ReadOpenApi(const std::string& text);

// An AsyncAPI 3 document, in JSON, of the types that portals list.
absl::StatusOr<std::string> WriteAsyncApi(const Catalogue& types);

}  // namespace postern::cli
