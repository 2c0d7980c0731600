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

// One connection to MySQL or MariaDB, in UTC and UTF-8. Transactions are READ
// COMMITTED, and a statement outside one commits by itself. An error is
// NOT_FOUND for a missing table and otherwise UNAVAILABLE, and after one the
// connection should be dropped. Not thread-safe.
class Connection {
 public:
  // A row's text, in which NULL is empty. It lasts only for the call.
  using Visitor = std::function<void(std::span<const std::string_view>)>;

  // `timeout` bounds connecting, each wait for a lock and each silence.
  static absl::StatusOr<std::unique_ptr<Connection>> Open(
      const Url& url, absl::Duration timeout);

  // Gives `visit` one row at a time, so that they need not fit in memory.
  absl::Status Query(const std::string& sql, const Visitor& visit);

  // Runs any number of statements, and counts the rows that they changed.
  absl::StatusOr<int64_t> Execute(const std::string& sql);

  // Text as a literal, with its quotes.
  std::string Quote(std::string_view text);

 private:
  Connection();

  static absl::StatusOr<std::unique_ptr<Connection>> LogIn(const Url& url,
                                                           unsigned seconds);
  bool Connect(const Url& url, Url::Tls tls, unsigned seconds);
  absl::Status Failure();

  const std::unique_ptr<st_mysql, void (*)(st_mysql*)> handle_;
};

}  // namespace postern::mysql
