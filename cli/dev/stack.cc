#include "cli/dev/stack.h"

#include <absl/time/clock.h>
#include <grpc/health/v1/health.pb.h>

#include <utility>

#include "cli/bootstrap.h"
#include "cli/client.h"
#include "cli/config.h"
#include "libs/common/platform/db/database.h"
#include "libs/common/platform/proto_time.h"
#include "libs/common/platform/status.h"
#include "libs/common/store/migrations/migrate.h"
#include "postern/v1/key.pb.h"

namespace postern::cli {
namespace {

// The services' own defaults, and the next one for the database.
constexpr int kConsolePort = 7450;
constexpr int kFirstServicePort = 7451;
constexpr int kDatabasePort = 7456;

absl::Status CheckReady(const Client& client) {
  using grpc::health::v1::HealthCheckResponse;
  HealthCheckResponse response;
  RETURN_IF_ERROR(client.Call(grpc::health::v1::HealthCheckRequest(), response,
                              absl::Seconds(1)));
  return response.status() == HealthCheckResponse::SERVING
             ? absl::OkStatus()
             : absl::UnavailableError("see its log above");
}

// Makes the key for the console's link. It expires, because the link is printed
// and stays in the terminal's history.
absl::StatusOr<std::string> ConsoleKey(db::Database& db) {
  v1::Key wanted;
  wanted.set_name("postern dev's console");
  wanted.set_allocated_expires_at(NewTimestamp(absl::Now() + absl::Hours(12)));
  ASSIGN_OR_RETURN(const v1::Key key, BootstrapKey(db, wanted));
  return key.secret();
}

}  // namespace

Stack::Stack(DataDir& data, StackOptions options, StopSignal& stop)
    : data_(data),
      options_(std::move(options)),
      settings_(options_.settings),
      ports_(options_.random_ports),
      supervisor_(stop) {
  settings_["POSTERN_ALLOW_LOOPBACK"] = "true";
  // A request that hangs holds up Ctrl-C for half of this.
  settings_.emplace("POSTERN_SHUTDOWN_GRACE", "5s");
  for (const char* name : {"POSTERN_RELAY_TOKEN", "POSTERN_SENDER_TOKEN"}) {
    settings_[name] = data_.Secret(name);
  }
  // The services run on loopback without TLS.
  for (const char* name : {"POSTERN_TLS_CERT", "POSTERN_TLS_KEY",
                           "POSTERN_TLS_CLIENT_CA", "POSTERN_DISPATCHER_CA",
                           "POSTERN_DISPATCHER_NAME", "POSTERN_RELAY_NAME"}) {
    settings_.erase(name);
  }
  // They cannot share a port, so each picks one and logs it.
  for (const char* name : {"POSTERN_METRICS_LISTEN", "POSTERN_PROBE_LISTEN"}) {
    if (settings_.contains(name) && !settings_[name].empty())
      settings_[name] = "127.0.0.1:0";
  }
  // The user's master key applies only to a database that the user named. The
  // private database always uses the key in the data directory.
  if (!options_.database_url) settings_.erase("POSTERN_MASTER_KEY");
  for (const char* name : {"POSTERN_MASTER_KEY", "POSTERN_AUDIT_SIGNING_KEY"}) {
    settings_.emplace(name, data_.Secret(name));
  }
  // A shell that sourced the last run's env file has that run's URL.
  settings_.erase("POSTERN_CONSOLE_URL");
}

absl::StatusOr<Variables> Stack::Start() {
  ASSIGN_OR_RETURN(const std::unique_ptr<db::Database> db, StartDatabase());
  RETURN_IF_ERROR(migrations::Migrate(*db).status());

  // The dispatcher stops last, so that the sender can give its leases back.
  ASSIGN_OR_RETURN(settings_["POSTERN_DISPATCHER_ADDRESS"],
                   StartService(settings::Role::kDispatcher));
  RETURN_IF_ERROR(StartService(settings::Role::kSweeper).status());
  RETURN_IF_ERROR(StartService(settings::Role::kSender).status());
  ASSIGN_OR_RETURN(settings_["POSTERN_RELAY_ADDRESS"],
                   StartService(settings::Role::kRelay));
  ASSIGN_OR_RETURN(settings_["POSTERN_HTTP_LISTEN"],
                   ReserveAddress(kConsolePort));
  ASSIGN_OR_RETURN(const std::string admin,
                   StartService(settings::Role::kAdmin));
  ASSIGN_OR_RETURN(const std::string key, WorkingKey(*db, admin));
  ASSIGN_OR_RETURN(const std::string console_key, ConsoleKey(*db));
  const std::string console = "http://" + settings_["POSTERN_HTTP_LISTEN"];
  console_link_ = console + "/#key=" + console_key;

  Variables variables{
      {"POSTERN_ADMIN_ADDRESS", admin},
      {"POSTERN_API_KEY", key},
      {"POSTERN_CONSOLE_URL", console},
      {"POSTERN_DATABASE_URL", settings_["POSTERN_DATABASE_URL"]},
      {"POSTERN_DISPATCHER_ADDRESS", settings_["POSTERN_DISPATCHER_ADDRESS"]},
      {"POSTERN_RELAY_ADDRESS", settings_["POSTERN_RELAY_ADDRESS"]}};
  if (settings_.contains("POSTERN_SCHEMA")) {
    variables["POSTERN_SCHEMA"] = db->schema();
  }
  return variables;
}

absl::StatusOr<std::unique_ptr<db::Database>> Stack::StartDatabase() {
  const std::string schema =
      settings_.contains("POSTERN_SCHEMA") ? settings_["POSTERN_SCHEMA"] : "";
  std::string& url = settings_["POSTERN_DATABASE_URL"];
  if (options_.database_url) {
    url = *options_.database_url;
    return OpenDatabase(url, schema);
  }
  ASSIGN_OR_RETURN(postgres_,
                   PrivatePostgres::Open(data_, options_.postgres_bin));
  ASSIGN_OR_RETURN(const int port, ports_.Reserve(kDatabasePort));
  url = postgres_->Url(port);
  ASSIGN_OR_RETURN(std::unique_ptr<db::Database> db, OpenDatabase(url, schema));
  RETURN_IF_ERROR(supervisor_.Start(postgres_->Server(port), [&] {
    return db->Transact([](db::Transaction&) { return absl::OkStatus(); });
  }));
  return db;
}

absl::StatusOr<std::string> Stack::ReserveAddress(int usual_port) {
  ASSIGN_OR_RETURN(const int port, ports_.Reserve(usual_port));
  return fmt::format("127.0.0.1:{}", port);
}

absl::StatusOr<std::string> Stack::StartService(settings::Role role) {
  ASSIGN_OR_RETURN(std::string address,
                   ReserveAddress(kFirstServicePort + static_cast<int>(role)));
  Program program{.name = fmt::format("postern-{}", settings::RoleName(role))};
  program.command = {
      std::filesystem::read_symlink("/proc/self/exe").parent_path() /
      program.name};
  for (const std::string& name : settings::VariablesOf(role)) {
    if (settings_.contains(name)) program.environment[name] = settings_[name];
  }
  program.environment["POSTERN_LISTEN"] = address;

  // A new channel for each probe, since an old one backs off after a refusal.
  RETURN_IF_ERROR(supervisor_.Start(
      std::move(program), [&] { return CheckReady(Client(address, "none")); }));
  return address;
}

// The last run's key, unless it was revoked or belongs to another database.
absl::StatusOr<std::string> Stack::WorkingKey(
    db::Database& db, const std::string& admin_address) {
  if (std::string kept = data_.Secret("POSTERN_API_KEY"); !kept.empty()) {
    v1::ListKeysResponse response;
    absl::Status status =
        Client(admin_address, kept).Call(v1::ListKeysRequest(), response);
    if (status.ok()) return kept;
    if (!absl::IsUnauthenticated(status)) return status;
  }
  v1::Key wanted;
  wanted.set_name("postern dev");
  ASSIGN_OR_RETURN(const v1::Key key, BootstrapKey(db, wanted));
  RETURN_IF_ERROR(data_.KeepSecret("POSTERN_API_KEY", key.secret()));
  return key.secret();
}

}  // namespace postern::cli
