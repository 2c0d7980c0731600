#pragma once

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include <memory>
#include <span>
#include <string>

#include "libs/common/platform/db/params.h"
#include "libs/common/platform/db/rows.h"
#include "libs/common/platform/db/statement.h"

namespace postern::db {

// Adds Postern's defaults to a libpq URL or connection string.
absl::StatusOr<std::string> CompleteConninfo(const std::string& url,
                                             absl::Duration timeout);

// One connection: the only code that sees libpqxx and its exceptions. It knows
// nothing of transactions. Not thread-safe.
class Connection {
 public:
  static absl::StatusOr<std::unique_ptr<Connection>> Open(
      const std::string& conninfo);
  ~Connection();

  // Returns the rows of the last statement in `sql`.
  absl::StatusOr<Result> Script(const std::string& sql);
  absl::StatusOr<Result> Run(const Statement& statement, const Params& params);

  // Learns whether a pooler stands in between, and checks the encoding.
  absl::Status Introduce();

  // True if every statement reaches the same server process, so that settings
  // and prepared statements can outlast a transaction.
  bool direct() const { return direct_; }

  // True once it is lost, or leads to a server that takes no writes.
  bool broken() const { return broken_; }

  int socket() const;

 private:
  struct Driver;

  explicit Connection(std::unique_ptr<Driver> driver);

  template <typename Call>
  absl::StatusOr<Result> Catch(Call call);

  const std::unique_ptr<Driver> driver_;
  bool direct_ = false;
  bool broken_ = false;
};

}  // namespace postern::db
