#include "libs/common/platform/db/connection.h"

#include <absl/strings/str_replace.h>
#include <libpq-fe.h>

#include <algorithm>
#include <map>
#include <pqxx/pqxx>
#include <set>
#include <string_view>
#include <utility>
#include <vector>

#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"

// The calls that libpqxx 7.10 deprecates are the only ones that 6.4 has.
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

namespace postern::db {
namespace {

// Only the first line of an error is kept, because later lines may quote a row,
// and with it a payload.
std::string FirstLine(const std::exception& error) {
  std::string_view text = error.what();
  text = text.substr(0, text.find('\n'));
  // libpqxx 7 puts words of its own before the server's.
  constexpr std::string_view kSeverity = "ERROR:";
  if (const size_t at = text.find(kSeverity); at != std::string_view::npos)
    text.remove_prefix(at + kSeverity.size());
  return "database: " + Printable(Trim(text), 500);
}

bool IsOneOf(std::string_view sqlstate,
             std::initializer_list<std::string_view> prefixes) {
  return std::ranges::any_of(
      prefixes, [&](auto prefix) { return sqlstate.starts_with(prefix); });
}

// No answer, a connection fault, a shutdown, or a server that is read-only.
bool EndsConnection(std::string_view sqlstate) {
  return sqlstate.empty() || IsOneOf(sqlstate, {"08", "57P", "25P03", "25006"});
}

absl::StatusCode CodeOf(std::string_view sqlstate) {
  // A deadlock, or a lock or statement timeout.
  if (IsOneOf(sqlstate, {"40", "55P03", "57014"}))
    return absl::StatusCode::kAborted;
  // A server out of resources, or a schema that is not there yet.
  if (EndsConnection(sqlstate) ||
      IsOneOf(sqlstate,
              {"53", "57", "58", "3F000", "42P01", "42703", "42883"})) {
    return absl::StatusCode::kUnavailable;
  }
  return absl::StatusCode::kInternal;
}

Result ToResult(const pqxx::result& result) {
  const auto storage = std::make_shared<const pqxx::result>(result);
  std::vector<std::string_view> cells;
  cells.reserve(storage->size() * storage->columns());
  for (const pqxx::row& row : *storage) {
    for (const pqxx::field& field : row) {
      cells.push_back(field.is_null()
                          ? std::string_view()
                          : std::string_view(field.c_str(), field.size()));
    }
  }
  return {std::move(cells), storage};
}

}  // namespace

absl::StatusOr<std::string> CompleteConninfo(const std::string& url,
                                             absl::Duration timeout) {
  // libpq's own message is not passed on, because it can quote the password.
  const std::unique_ptr<PQconninfoOption, decltype(&PQconninfoFree)> given(
      PQconninfoParse(url.c_str(), nullptr), PQconninfoFree);
  if (given == nullptr) {
    return Invalid(
        "database_url: is not of the form "
        "postgresql://user:password@host:port/database");
  }
  std::map<std::string, std::string> options{
      {"connect_timeout", std::to_string(absl::ToInt64Seconds(
                              absl::Ceil(timeout, absl::Seconds(1))))},
      {"fallback_application_name", "postern"}};
  for (const PQconninfoOption* option = given.get(); option->keyword != nullptr;
       ++option) {
    if (option->val != nullptr) options[option->keyword] = option->val;
  }
  options["client_encoding"] = "UTF8";

  std::string conninfo;
  for (const auto& [name, value] : options) {
    conninfo +=
        fmt::format("{}='{}' ", name,
                    absl::StrReplaceAll(value, {{"\\", "\\\\"}, {"'", "\\'"}}));
  }
  return conninfo;
}

struct Connection::Driver {
  explicit Driver(const std::string& conninfo)
      : connection(conninfo), session(connection) {
#if PQXX_VERSION_MAJOR < 7
    connection.inhibit_reactivation(true);
#endif
  }

  pqxx::result Run(const Statement& statement, const Params& params,
                   bool prepare) {
#if PQXX_VERSION_MAJOR < 7
    std::vector<pqxx::binarystring> copies;
    for (const std::string& param : params) copies.emplace_back(param);
    const auto values =
        pqxx::prepare::make_dynamic_params(copies.cbegin(), copies.cend());
#else
    pqxx::params values;
    for (const std::string& param : params)
      values.append(pqxx::binary_cast(param));
#endif
    if (!prepare) return session.exec_params(statement.sql, values);
    if (!prepared.contains(statement.name)) {
      connection.prepare(statement.name, statement.sql);
      prepared.insert(statement.name);
    }
    return session.exec_prepared(statement.name, values);
  }

  pqxx::connection connection;
  // Transactions are plain statements, since libpqxx's differ between versions
  // in what they hide.
  pqxx::nontransaction session;
  std::set<std::string_view> prepared;
};

Connection::Connection(std::unique_ptr<Driver> driver)
    : driver_(std::move(driver)) {}

Connection::~Connection() = default;

absl::StatusOr<std::unique_ptr<Connection>> Connection::Open(
    const std::string& conninfo) {
  try {
    return std::unique_ptr<Connection>(
        new Connection(std::make_unique<Driver>(conninfo)));
  } catch (const std::exception& error) {
    return absl::UnavailableError(FirstLine(error));
  }
}

template <typename Call>
absl::StatusOr<Result> Connection::Catch(Call call) {
  try {
    return ToResult(call());
  } catch (const pqxx::transaction_rollback& error) {
    return absl::AbortedError(FirstLine(error));
  } catch (const pqxx::sql_error& error) {
    broken_ |= EndsConnection(error.sqlstate());
    return absl::Status(CodeOf(error.sqlstate()), FirstLine(error));
  } catch (const std::exception& error) {
    broken_ = true;
    return absl::UnavailableError(FirstLine(error));
  }
}

absl::StatusOr<Result> Connection::Script(const std::string& sql) {
  return Catch([&] { return driver_->session.exec(sql); });
}

absl::StatusOr<Result> Connection::Run(const Statement& statement,
                                       const Params& params) {
  return Catch([&] { return driver_->Run(statement, params, direct_); });
}

absl::Status Connection::Introduce() {
  ASSIGN_OR_RETURN(
      const Result facts,
      Script("SELECT pg_backend_pid(), current_setting('server_encoding')"));

  // A pooler reports an invented process id to its clients, so a mismatch with
  // the server's own reveals it.
  direct_ = facts.Get<int>(0) == driver_->connection.backendpid();
  const auto encoding = facts.Get<std::string_view>(1);
  if (encoding == "UTF8") return absl::OkStatus();
  return absl::UnavailableError(fmt::format(
      "database: its encoding is {}, and Postern needs UTF8", encoding));
}

int Connection::socket() const { return driver_->connection.sock(); }

}  // namespace postern::db
