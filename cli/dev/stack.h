#pragma once

#include <absl/status/statusor.h>

#include <memory>
#include <optional>
#include <string>

#include "cli/dev/data_dir.h"
#include "cli/dev/ports.h"
#include "cli/dev/postgres.h"
#include "cli/dev/supervisor.h"
#include "cli/env_file.h"
#include "libs/common/platform/settings/settings.h"

namespace postern::db {
class Database;
}

namespace postern::cli {

struct StackOptions {
  std::optional<std::string> database_url;  // Empty means a private database.
  std::optional<std::string> postgres_bin;
  bool random_ports = false;

  // The user's POSTERN_ variables. The stack's own wiring overrides them.
  Variables settings;
};

// A database and the five services on loopback, stopped when this is destroyed.
// `data` and `stop` must outlive it.
class Stack {
 public:
  Stack(DataDir& data, StackOptions options, StopSignal& stop);

  // Once all are ready, returns the variables that a client needs. CANCELLED
  // if a stop signal comes first.
  absl::StatusOr<Variables> Start();

  // Opens the console signed in, once it has started.
  const std::string& console_link() const { return console_link_; }

  // Restarts whatever dies, until a stop signal.
  void Run() { supervisor_.Run(); }

 private:
  absl::StatusOr<std::unique_ptr<db::Database>> StartDatabase();
  absl::StatusOr<std::string> ReserveAddress(int usual_port);

  // Returns the service's address.
  absl::StatusOr<std::string> StartService(settings::Role role);
  absl::StatusOr<std::string> WorkingKey(db::Database& db,
                                         const std::string& admin_address);

  DataDir& data_;
  const StackOptions options_;
  Variables settings_;
  std::string console_link_;
  Ports ports_;
  std::optional<PrivatePostgres> postgres_;
  Supervisor supervisor_;  // Last, so that the children end first.
};

}  // namespace postern::cli
