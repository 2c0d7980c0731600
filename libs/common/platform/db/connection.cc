#include "libs/common/platform/db/connection.h"

#include <libpq-fe.h>
#include <openssl/ssl.h>
#include <poll.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <map>
#include <vector>

#include "libs/common/platform/status.h"
#include "libs/common/platform/text.h"

namespace postern::db {
namespace {

constexpr const char* kIntroduction = R"(
  SELECT pg_backend_pid(), current_setting('server_encoding'), least(of_role, of_database),
    least(of_role - count(*) FILTER (WHERE usesysid = r.oid), of_database - count(*) FILTER (WHERE datid = d.oid),
          current_setting('max_connections')::int - current_setting('superuser_reserved_connections')::int
            - count(datid))
  FROM pg_stat_get_activity(NULL),
    (SELECT oid, nullif(rolconnlimit, -1) AS of_role FROM pg_roles WHERE rolname = session_user) r,
    (SELECT oid, nullif(datconnlimit, -1) AS of_database FROM pg_database WHERE datname = current_database()) d
  GROUP BY of_role, of_database)";

std::string Describe(std::string_view message) {
  return "database: " + Printable(Trim(message), 500);
}

// libpq writes a line for each host that it tried, and indents its advice.
std::string WithoutAdvice(std::string_view message) {
  std::string lines;
  while (!message.empty()) {
    const std::string_view line = message.substr(0, message.find('\n'));
    message.remove_prefix(std::min(line.size() + 1, message.size()));
    if (!line.empty() && !line.starts_with('\t'))
      lines.append(lines.empty() ? "" : "; ").append(line);
  }
  return lines;
}

// libpq gives no SQLSTATE for a connection that was refused.
bool SaysFull(std::string_view message) {
  return message.find("too many c") != std::string_view::npos ||
         message.find("connection slots") != std::string_view::npos;
}

bool IsOneOf(std::string_view sqlstate,
             std::initializer_list<std::string_view> prefixes) {
  return std::ranges::any_of(
      prefixes, [&](auto prefix) { return sqlstate.starts_with(prefix); });
}

// A deadlock, or a lock or statement timeout.
bool IsContention(std::string_view sqlstate) {
  return IsOneOf(sqlstate, {"40", "55P03", "57014"});
}

// A connection fault, a shutdown, a lost prepared statement, or a server that
// is read-only.
bool EndsConnection(std::string_view sqlstate) {
  return IsOneOf(sqlstate, {"08", "57P", "26", "25P03", "25P04", "25006"});
}

// Something is missing, forbidden or used up, whatever the statement was given.
bool IsOfInstallation(std::string_view sqlstate) {
  return IsOneOf(sqlstate,
                 {"0A", "28", "3D", "3F", "42", "53", "55", "57", "58", "F0"});
}

// libpq may read only a part of a TLS record, and the socket then shows nothing
// of the rest.
bool HasDecrypted(PGconn* handle) {
  const auto* tls = static_cast<const SSL*>(PQsslStruct(handle, "OpenSSL"));
  return tls != nullptr && SSL_pending(tls) > 0;
}

// libpq writes out this much as soon as it has it. If the process froze before
// the rest of a pipeline, the server would wait with its locks and without a
// timeout, which starts only at the end of a pipeline's part. So a longer
// pipeline is cut into parts.
constexpr size_t kOneWrite = 8 << 10;

// At least as many as it takes to send a step.
size_t BytesOf(const Step& step) {
  size_t bytes = 256 + std::strlen(step.statement.sql);
  for (const std::string& param : step.params) bytes += 8 + param.size();
  return bytes;
}

std::chrono::steady_clock::time_point After(absl::Duration timeout) {
  return std::chrono::steady_clock::now() + absl::ToChronoMicroseconds(timeout);
}

Result ToResult(const std::shared_ptr<const PGresult>& result) {
  const int rows = PQntuples(result.get());
  const int columns = PQnfields(result.get());
  std::vector<std::string_view> cells;
  cells.reserve(static_cast<size_t>(rows) * columns);
  for (int row = 0; row < rows; ++row) {
    for (int column = 0; column < columns; ++column) {
      const int length = PQgetlength(result.get(), row, column);
      if (length == 0 && PQgetisnull(result.get(), row, column) != 0)
        cells.emplace_back();
      else
        cells.emplace_back(PQgetvalue(result.get(), row, column), length);
    }
  }
  return {std::move(cells), result};
}

}  // namespace

Connection::Connection(pg_conn* handle) : handle_(handle, PQfinish) {}

absl::StatusOr<std::unique_ptr<Connection>> Connection::Open(
    const std::string& conninfo, absl::Duration timeout) {
  PGconn* handle = PQconnectdb(conninfo.c_str());
  std::unique_ptr<Connection> connection(new Connection(handle));
  if (PQstatus(handle) != CONNECTION_OK) {
    const std::string why = Describe(WithoutAdvice(PQerrorMessage(handle)));
    return SaysFull(why) ? absl::ResourceExhaustedError(why)
                         : absl::UnavailableError(why);
  }
  PQsetnonblocking(handle, 1);
  PQsetNoticeReceiver(
      handle, [](void* /*context*/, const PGresult* /*notice*/) {}, nullptr);
  RETURN_IF_ERROR(connection->Introduce(timeout));
  return connection;
}

absl::Status Connection::Introduce(absl::Duration timeout) {
  ASSIGN_OR_RETURN(const Result facts, Script(kIntroduction, timeout));
  // A pooler reports an invented process id to its clients, so a mismatch with
  // the server's own reveals it.
  direct_ = facts.Get<int>(0) == PQbackendPID(handle_.get());
  if (direct_)
    allowance_ = {facts.Get<std::optional<int>>(2), facts.Get<int>(3)};
  const auto encoding = facts.Get<std::string_view>(1);
  if (encoding == "UTF8") return absl::OkStatus();
  return absl::UnavailableError(fmt::format(
      "database: its encoding is {}, and Postern needs UTF8", encoding));
}

bool Connection::InTransaction() const {
  return !broken_ && PQtransactionStatus(handle_.get()) != PQTRANS_IDLE;
}

absl::StatusOr<Result> Connection::Script(const std::string& sql,
                                          absl::Duration timeout) {
  if (PQsendQuery(handle_.get(), sql.c_str()) == 0)
    return Lost(PQerrorMessage(handle_.get()));
  return Await(After(timeout));
}

absl::StatusOr<Result> Connection::Run(const Step& step,
                                       absl::Duration timeout) {
  RETURN_IF_ERROR(Run(std::span(&step, 1), timeout));
  return step.answer->value();
}

absl::Status Connection::Run(std::span<const Step> steps,
                             absl::Duration timeout) {
  if (steps.empty()) return absl::OkStatus();
  PGconn* handle = handle_.get();
  // Outside a transaction, a failure would not stop the next part.
  const bool in_parts = PQtransactionStatus(handle) == PQTRANS_INTRANS;
  // The steps that are preceded by a command which prepares their statement,
  // and those that end a part.
  std::map<std::string_view, const Step*> preparing;
  std::set<const Step*> ending;
  bool sent = PQenterPipelineMode(handle) == 1;
  for (size_t i = 0, bytes = 0; i < steps.size(); ++i) {
    const Step& step = steps[i];
    const auto& [name, sql, columns] = step.statement;
    if (direct_ && !prepared_.contains(name) &&
        preparing.emplace(name, &step).second)
      sent = sent && PQsendPrepare(handle, name, sql, 0, nullptr) == 1;
    sent = sent && Send(step);
    bytes += BytesOf(step);
    if (i + 1 == steps.size() ||
        (in_parts && bytes + BytesOf(steps[i + 1]) > kOneWrite)) {
      sent = sent && PQpipelineSync(handle) == 1;
      ending.insert(&step);
      bytes = 0;
    }
  }
  if (!sent) return Lost(PQerrorMessage(handle));

  const Deadline deadline = After(timeout);
  // What follows a failure does not run, but is still answered.
  absl::Status status;
  for (const Step& step : steps) {
    const auto prepare = preparing.find(step.statement.name);
    if (prepare != preparing.end() && prepare->second == &step) {
      const absl::Status prepared = Await(deadline, !status.ok()).status();
      if (prepared.ok()) prepared_.emplace(step.statement.name);
      status.Update(prepared);
      if (broken_) return status;
    }
    absl::StatusOr<Result> result = Await(deadline, !status.ok());
    status.Update(result.status());
    if (status.ok()) *step.answer = std::move(result);
    if (ending.contains(&step) && !broken_) status.Update(AwaitSync(deadline));
    if (broken_) return status;
  }
  if (PQexitPipelineMode(handle) == 0)
    status.Update(Lost(PQerrorMessage(handle)));
  return status;
}

absl::Status Connection::AwaitSync(Deadline deadline) {
  RETURN_IF_ERROR(Exchange(deadline));
  PQclear(PQgetResult(handle_.get()));
  return absl::OkStatus();
}

bool Connection::Send(const Step& step) {
  const int count = static_cast<int>(step.params.size());
  const std::vector<int> binary(count, 1);
  std::vector<const char*> values;
  std::vector<int> lengths;
  for (const std::string& param : step.params) {
    values.push_back(param.data());
    lengths.push_back(static_cast<int>(param.size()));
  }
  if (direct_) {
    return PQsendQueryPrepared(handle_.get(), step.statement.name, count,
                               values.data(), lengths.data(), binary.data(),
                               0) == 1;
  }
  return PQsendQueryParams(handle_.get(), step.statement.sql, count, nullptr,
                           values.data(), lengths.data(), binary.data(),
                           0) == 1;
}

absl::StatusOr<Result> Connection::Await(Deadline deadline,
                                         bool after_failure) {
  std::shared_ptr<const PGresult> last;
  absl::Status refusal;
  while (true) {
    if (absl::Status lost = Exchange(deadline); !lost.ok())
      return refusal.ok() ? lost : refusal;
    PGresult* next = PQgetResult(handle_.get());
    if (next == nullptr) break;
    last.reset(next, PQclear);
    const ExecStatusType outcome = PQresultStatus(next);
    if (outcome == PGRES_FATAL_ERROR || outcome == PGRES_PIPELINE_ABORTED)
      refusal.Update(after_failure ? absl::CancelledError() : Refused(next));
  }
  RETURN_IF_ERROR(refusal);
  if (last == nullptr) return Lost(PQerrorMessage(handle_.get()));
  return ToResult(last);
}

// Writes and reads until libpq has a result to give, or knows that none is
// left.
absl::Status Connection::Exchange(Deadline deadline) {
  PGconn* handle = handle_.get();
  while (PQisBusy(handle) != 0) {
    const int unsent = PQflush(handle);
    if (unsent < 0) return Lost(PQerrorMessage(handle));
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(
        deadline - std::chrono::steady_clock::now());
    pollfd socket{
        .fd = PQsocket(handle),
        .events = static_cast<int16_t>(unsent > 0 ? POLLIN | POLLOUT : POLLIN)};
    if (!HasDecrypted(handle) &&
        poll(&socket, 1, std::max(static_cast<int>(left.count()), 0)) == 0)
      return Lost("the server did not answer within database_timeout");
    if (PQconsumeInput(handle) == 0) return Lost(PQerrorMessage(handle));
  }
  return absl::OkStatus();
}

// An error's detail is left out, because it may quote a row, and with it a
// payload.
absl::Status Connection::Refused(const pg_result* error) {
  const char* sqlstate = PQresultErrorField(error, PG_DIAG_SQLSTATE);
  const char* primary = PQresultErrorField(error, PG_DIAG_MESSAGE_PRIMARY);
  if (sqlstate == nullptr || primary == nullptr)
    return Lost(PQresultErrorMessage(error));
  if (EndsConnection(sqlstate)) return Lost(primary);
  const std::string message = Describe(primary);
  if (IsContention(sqlstate)) return absl::AbortedError(message);
  if (!IsOfInstallation(sqlstate)) return absl::InternalError(message);
  fault_ = Printable(primary, 500);
  return absl::UnavailableError(message);
}

absl::Status Connection::Lost(std::string_view why) {
  broken_ = true;
  return absl::UnavailableError(Describe(WithoutAdvice(why)));
}

}  // namespace postern::db
