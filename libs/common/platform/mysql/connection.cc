#include "libs/common/platform/mysql/connection.h"

#include <errmsg.h>
#include <mysql.h>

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

void Configure(MYSQL* handle, const Url& url, unsigned seconds) {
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
  set(MYSQL_OPT_SSL_ENFORCE,
      static_cast<my_bool>(url.tls != Url::Tls::kDisabled));
  set(MYSQL_OPT_SSL_VERIFY_SERVER_CERT,
      static_cast<my_bool>(url.tls == Url::Tls::kVerified));
  if (url.tls == Url::Tls::kVerified && !url.authorities.empty())
    mysql_options(handle, MYSQL_OPT_SSL_CA, url.authorities.c_str());
  mysql_options(handle, MYSQL_SET_CHARSET_NAME, "utf8mb4");
}

}  // namespace

Connection::Connection() : handle_(NewHandle(), mysql_close) {}

absl::StatusOr<std::unique_ptr<Connection>> Connection::Open(
    const Url& url, absl::Duration timeout) {
  std::unique_ptr<Connection> connection(new Connection);
  MYSQL* handle = connection->handle_.get();
  const auto seconds = static_cast<unsigned>(
      absl::ToInt64Seconds(absl::Ceil(timeout, absl::Seconds(1))));
  Configure(handle, url, seconds);
  const bool by_socket = !url.socket.empty();
  if (mysql_real_connect(handle, by_socket ? nullptr : url.host.c_str(),
                         url.user.c_str(), url.password.c_str(),
                         url.database.c_str(), url.port,
                         by_socket ? url.socket.c_str() : nullptr,
                         CLIENT_MULTI_STATEMENTS) == nullptr)
    return connection->Failure();
  if (url.tls >= Url::Tls::kRequired && mysql_get_ssl_cipher(handle) == nullptr)
    return absl::UnavailableError(
        "database: ssl-mode asks for TLS, which the server does not offer");

  // At the default level, a delete would lock the gaps that hosts insert into.
  const std::string session = fmt::format(
      "SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED;"
      "SET autocommit = 1, time_zone = '+00:00', innodb_lock_wait_timeout = "
      "{0}, lock_wait_timeout = {0}",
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
  for (; next == 0; next = mysql_next_result(handle_.get()))
    changed += static_cast<int64_t>(mysql_affected_rows(handle_.get()));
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
  if (errno == ETIMEDOUT && mysql_errno(handle_.get()) == CR_SERVER_LOST)
    return absl::UnavailableError(
        "database: the server did not answer within database_timeout");
  return absl::UnavailableError("database: " +
                                Printable(mysql_error(handle_.get()), 500));
}

}  // namespace postern::mysql
