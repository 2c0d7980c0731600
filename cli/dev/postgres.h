#pragma once

#include <absl/status/statusor.h>

#include <filesystem>
#include <optional>
#include <string>

#include "cli/descriptor.h"
#include "cli/dev/child.h"
#include "cli/dev/data_dir.h"

namespace postern::cli {

// A durable PostgreSQL cluster in the data directory, reached on loopback with
// a password. It refuses to run as root, so root's runs as `postgres`.
class PrivatePostgres {
 public:
  // Creates the cluster if there is none. `programs` is the directory of initdb
  // and postgres; the default is the newest of Debian's that fits.
  static absl::StatusOr<PrivatePostgres> Open(
      const DataDir& data, const std::optional<std::string>& programs);

  // This object must outlive the server.
  Program Server(int port) const;
  std::string Url(int port) const;

 private:
  PrivatePostgres() = default;

  Program Tool(const std::string& name, const Descriptor& directory) const;
  absl::Status Create(const std::filesystem::path& path) const;

  std::filesystem::path programs_;
  std::filesystem::path log_;
  std::string password_;
  std::optional<Account> account_;
  Descriptor directory_;
};

}  // namespace postern::cli
