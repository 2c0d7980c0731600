#pragma once

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include <chrono>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "libs/common/platform/db/params.h"
#include "libs/common/platform/db/rows.h"
#include "libs/common/platform/db/statement.h"

struct pg_conn;
struct pg_result;

namespace postern::db {

// Added to a timeout, this lets a live server report its own timeout first.
inline constexpr absl::Duration kGrace = absl::Seconds(1);

// A statement that is to be run, and where its answer goes.
struct Step {
  using Answer = std::optional<absl::StatusOr<Result>>;

  Statement statement;
  Params params;
  std::shared_ptr<Answer> answer = std::make_shared<Answer>();
};

// One libpq connection. It knows nothing of transactions. Every call has a
// timeout of its own, because none of libpq's or PostgreSQL's ends a wait on a
// server that has gone silent. Not thread-safe.
class Connection {
 public:
  // What the server allows this role.
  struct Allowance {
    // The role's or the database's connection limit, if either has one.
    std::optional<int> limit;
    // How many more could connect once this connection had.
    int spare = 0;
  };

  // RESOURCE_EXHAUSTED if the server, the database or the role has all the
  // connections that it may have.
  static absl::StatusOr<std::unique_ptr<Connection>> Open(
      const std::string& conninfo, absl::Duration timeout);

  // Returns the rows of the last statement in `sql`.
  absl::StatusOr<Result> Script(const std::string& sql, absl::Duration timeout);
  // Sends all the steps at once, and answers each up to the first that fails.
  absl::Status Run(std::span<const Step> steps, absl::Duration timeout);
  absl::StatusOr<Result> Run(const Step& step, absl::Duration timeout);

  // True if every statement reaches the same server process, so that settings
  // and prepared statements can outlast a transaction.
  bool direct() const { return direct_; }

  // True once it is lost, or leads to a server that takes no writes.
  bool broken() const { return broken_; }

  // Whether a transaction is open and can still be ended.
  bool InTransaction() const;

  // Empty behind a pooler, whose connections are its own affair.
  const std::optional<Allowance>& allowance() const { return allowance_; }

  // Returns and forgets the last error that only an operator can mend, such as
  // a revoked right.
  std::string TakeFault() { return std::exchange(fault_, {}); }

 private:
  using Deadline = std::chrono::steady_clock::time_point;

  explicit Connection(pg_conn* handle);

  absl::Status Introduce(absl::Duration timeout);
  bool Send(const Step& step);
  // Reads the answer to the next command that has been sent. An error that
  // follows another in a pipeline says nothing about the connection.
  absl::StatusOr<Result> Await(Deadline deadline, bool after_failure = false);
  absl::Status AwaitSync(Deadline deadline);
  absl::Status Exchange(Deadline deadline);
  absl::Status Refused(const pg_result* error);
  absl::Status Lost(std::string_view why);

  const std::unique_ptr<pg_conn, void (*)(pg_conn*)> handle_;
  std::set<std::string, std::less<>> prepared_;
  std::optional<Allowance> allowance_;
  std::string fault_;
  bool direct_ = false;
  bool broken_ = false;
};

}  // namespace postern::db
