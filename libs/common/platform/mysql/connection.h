#pragma once

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "libs/common/platform/mysql/url.h"

struct st_mysql;

namespace postern::mysql {

// One connection to MySQL or MariaDB, in UTC and UTF-8. Transactions are
// READ COMMITTED, and a statement outside one commits by itself. Every error is
// UNAVAILABLE, and after one the connection should be dropped. Not thread-safe.
class Connection {
 public:
  // A row's text, in which NULL is empty. It lasts only for the call.
  using Visitor = std::function<void(std::span<const std::string_view>)>;

  // `timeout` bounds connecting, each wait for a lock and each silence.
  static absl::StatusOr<std::unique_ptr<Connection>> Open(
      const Url& url, absl::Duration timeout);

  // Gives `visit` one row at a time, so that they need not fit in memory.
  absl::Status Query(const std::string& sql, const Visitor& visit);

  // Runs statements that return no rows, and counts the rows that they changed.
  absl::StatusOr<int64_t> Execute(const std::string& sql);

  // Text as a literal, with its quotes.
  std::string Quote(std::string_view text);

 private:
  Connection();

  absl::Status Failure();

  const std::unique_ptr<st_mysql, void (*)(st_mysql*)> handle_;
};

}  // namespace postern::mysql
