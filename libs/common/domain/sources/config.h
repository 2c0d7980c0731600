#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "libs/common/domain/sources/layout.h"

namespace postern::sources {

enum class Dialect : uint8_t { kPostgres, kMysql };

// Another database, whose outbox table the relays drain.
struct Config {
  std::string name;
  // It holds a password, so it is never logged or stored.
  std::string url;
  Dialect dialect = Dialect::kPostgres;
  // The only one that its events may have, or empty for any.
  std::string environment;
  Layout layout;

  bool operator==(const Config&) const = default;
};

using FileReader =
    std::function<absl::StatusOr<std::string>(const std::string& path)>;

// Reads the file that the setting `sources` names. An error names the source
// and the field, and never quotes a URL.
absl::StatusOr<std::vector<Config>> ParseConfigs(std::string_view text,
                                                 const FileReader& read);

}  // namespace postern::sources
