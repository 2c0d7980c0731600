#pragma once

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "cli/client.h"
#include "cli/command.h"

// Finds the installation that a command is meant for: by a flag, else by its
// variable, else by the file that a running `postern dev` has written.

namespace postern::db {
class Database;
}

namespace postern::cli {

inline constexpr Parameter kAdminAddress{
    "--admin-address", "HOST:PORT", "",
    "The admin service. Default: POSTERN_ADMIN_ADDRESS."};
inline constexpr Parameter kRelayAddress{
    "--relay-address", "HOST:PORT", "",
    "The relay. Default: POSTERN_RELAY_ADDRESS."};
inline constexpr Parameter kDataDir{"--data-dir", "DIR", "",
                                    "The directory of `postern dev`. Default: "
                                    "POSTERN_DATA_DIR, or ~/.postern."};

// The value of a flag such as "--data-dir", else of POSTERN_DATA_DIR.
std::optional<std::string> FlagOrVariable(const Arguments& arguments,
                                          std::string_view flag);

absl::StatusOr<std::filesystem::path> FindDataDir(const Arguments& arguments);

// What Connect reads. `address` is kAdminAddress or kRelayAddress.
Parameters ConnectionParameters(const Parameter& address);
absl::StatusOr<Client> Connect(const Arguments& arguments,
                               const Parameter& address);

inline constexpr Parameter kSchema{
    "--schema", "NAME", "",
    "Postern's schema. Default: POSTERN_SCHEMA, or postern."};

// For a command that does not connect.
absl::StatusOr<std::string> FindSchema(const Arguments& arguments);

// POSTERN_DATABASE_TIMEOUT, or the setting's default.
absl::StatusOr<absl::Duration> FindDatabaseTimeout();

// What OpenDatabase reads.
Parameters DatabaseParameters();
absl::StatusOr<std::unique_ptr<db::Database>> OpenDatabase(
    const Arguments& arguments);

// An empty `schema` means the default.
absl::StatusOr<std::unique_ptr<db::Database>> OpenDatabase(
    std::string_view url, std::string_view schema);

}  // namespace postern::cli
