#include "libs/common/platform/mysql/connection.h"

#include <errmsg.h>
#include <mysql.h>
#include <mysqld_error.h>

#include <cerrno>
#include <vector>

#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"

namespace postern::mysql {
namespace {

MYSQL* NewHandle() {
  // mysql_init would do this too, but not safely from several threads.
  [[maybe_unused]] static const int kStarted =
      mysql_library_init(0, nullptr, nullptr);
  return mysql_init(nullptr);
}

void Configure(MYSQL* handle, const Url& url, Url::Tls tls, unsigned seconds) {
  const auto set = [&](mysql_option option, const auto& value) {
    mysql_options(handle, option, &value);
  };
  // The extra second lets a live server report its own timeout first.
  set(MYSQL_OPT_CONNECT_TIMEOUT, seconds);
  set(MYSQL_OPT_READ_TIMEOUT, seconds + 1);
  set(MYSQL_OPT_WRITE_TIMEOUT, seconds + 1);
  // Otherwise "localhost" would mean the default socket, whatever the port.
  set(MYSQL_OPT_PROTOCOL,
      url.socket.empty() ? MYSQL_PROTOCOL_TCP : MYSQL_PROTOCOL_SOCKET);
  // With this on, a server could ask for any of this machine's files.
  set(MYSQL_OPT_LOCAL_INFILE, 0U);
  set(MYSQL_OPT_SSL_ENFORCE, static_cast<my_bool>(tls != Url::Tls::kDisabled));
  set(MYSQL_OPT_SSL_VERIFY_SERVER_CERT,
      static_cast<my_bool>(tls == Url::Tls::kVerified));
  if (tls == Url::Tls::kVerified && !url.authorities.empty())
    mysql_options(handle, MYSQL_OPT_SSL_CA, url.authorities.c_str());
  mysql_options(handle, MYSQL_SET_CHARSET_NAME, "utf8mb4");
}

}  // namespace

Connection::Connection() : handle_(NewHandle(), mysql_close) {}

bool Connection::Connect(const Url& url, Url::Tls tls, unsigned seconds) {
  Configure(handle_.get(), url, tls, seconds);
  const bool by_socket = !url.socket.empty();
  return mysql_real_connect(
             handle_.get(), by_socket ? nullptr : url.host.c_str(),
             url.user.c_str(), url.password.c_str(), url.database.c_str(),
             url.port, by_socket ? url.socket.c_str() : nullptr,
             CLIENT_MULTI_STATEMENTS) != nullptr;
}

// Told to use TLS without verifying it, the library goes on without if the
// server has none, and then sends MySQL 8 the password in the clear. So the
// first try verifies, which fails before the login and shows what the server
// offers.
absl::StatusOr<std::unique_ptr<Connection>> Connection::LogIn(
    const Url& url, unsigned seconds) {
  using Tls = Url::Tls;
  std::unique_ptr<Connection> connection(new Connection);
  if (connection->Connect(
          url, url.tls == Tls::kDisabled ? Tls::kDisabled : Tls::kVerified,
          seconds))
    return connection;
  MYSQL* refused = connection->handle_.get();
  if (mysql_errno(refused) != CR_SSL_CONNECTION_ERROR ||
      url.tls == Tls::kVerified)
    return connection->Failure();
  const bool offered = (refused->server_capabilities & CLIENT_SSL) != 0;
  if (!offered && url.tls == Tls::kRequired)
    return absl::UnavailableError(
        "database: ssl-mode asks for TLS, which the server does not offer");
  connection.reset(new Connection);
  if (connection->Connect(url, offered ? Tls::kRequired : Tls::kDisabled,
                          seconds))
    return connection;
  return connection->Failure();
}

absl::StatusOr<std::unique_ptr<Connection>> Connection::Open(
    const Url& url, absl::Duration timeout) {
  const auto seconds = static_cast<unsigned>(
      absl::ToInt64Seconds(absl::Ceil(timeout, absl::Seconds(1))));
  ASSIGN_OR_RETURN(std::unique_ptr<Connection> connection, LogIn(url, seconds));
  // At the default level, a delete would lock the gaps that hosts insert into.
  // Of the two comments, MariaDB runs the first and MySQL the second.
  const std::string session = fmt::format(
      "SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED;"
      "SET autocommit = 1, time_zone = '+00:00', "
      "innodb_lock_wait_timeout = {0}, lock_wait_timeout = {0} "
      "/*M! , max_statement_time = {0} */ "
      "/*!80000 , max_execution_time = {0}000 */",
      seconds);
  RETURN_IF_ERROR(connection->Execute(session).status());
  return connection;
}

absl::Status Connection::Query(const std::string& sql, const Visitor& visit) {
  if (mysql_real_query(handle_.get(), sql.data(), sql.size()) != 0)
    return Failure();
  const std::unique_ptr<MYSQL_RES, decltype(&mysql_free_result)> result(
      mysql_use_result(handle_.get()), mysql_free_result);
  if (result == nullptr) return Failure();
  std::vector<std::string_view> cells(mysql_num_fields(result.get()));
  while (char* const* row = mysql_fetch_row(result.get())) {
    const auto* lengths = mysql_fetch_lengths(result.get());
    for (size_t i = 0; i < cells.size(); ++i) cells[i] = {row[i], lengths[i]};
    visit(cells);
  }
  return mysql_errno(handle_.get()) == 0 ? absl::OkStatus() : Failure();
}

absl::StatusOr<int64_t> Connection::Execute(const std::string& sql) {
  if (mysql_real_query(handle_.get(), sql.data(), sql.size()) != 0)
    return Failure();
  int64_t changed = 0;
  int next = 0;
  for (; next == 0; next = mysql_next_result(handle_.get())) {
    if (mysql_field_count(handle_.get()) == 0) {
      changed += static_cast<int64_t>(mysql_affected_rows(handle_.get()));
    } else if (MYSQL_RES* rows = mysql_store_result(handle_.get())) {
      mysql_free_result(rows);
    } else {
      return Failure();
    }
  }
  if (next > 0) return Failure();
  return changed;
}

std::string Connection::Quote(std::string_view text) {
  std::string escaped(2 * text.size() + 1, '\0');
  escaped.resize(mysql_real_escape_string(handle_.get(), escaped.data(),
                                          text.data(), text.size()));
  return "'" + escaped + "'";
}

absl::Status Connection::Failure() {
  if (mysql_errno(handle_.get()) == ER_NO_SUCH_TABLE)
    return absl::NotFoundError("database: a table does not exist");
  if (errno == ETIMEDOUT && mysql_errno(handle_.get()) == CR_SERVER_LOST)
    return absl::UnavailableError(
        "database: the server did not answer within database_timeout");
  return absl::UnavailableError("database: " +
                                Printable(mysql_error(handle_.get()), 500));
}

}  // namespace postern::mysql
